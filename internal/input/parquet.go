package input

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/tidwall/gjson"

	"hone/internal/fault"
)

func readParquet(src *source, emit emitter) error {
	file, size, done, err := src.seekable(math.MaxInt64)
	if err != nil {
		return unreadable(src.name, err)
	}
	defer done()
	var rows *parquet.GenericReader[any]
	if err := guard(func() error {
		if err := checkFooter(file, size); err != nil {
			return err
		}
		table, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err != nil {
			return err
		}
		rows = parquet.NewGenericReader[any](table)
		return checkPages(table, file)
	}); err != nil {
		return fault.Misusef("%s is a damaged or unfinished Parquet file: %w", src.name, err)
	}
	defer rows.Close()

	for number := 1; int64(number) <= rows.NumRows(); number++ {
		at := &origin{file: src.name, number: number}
		row := make([]any, 1)
		err := guard(func() error {
			if n, err := rows.Read(row); n == 0 {
				return cmp.Or(err, io.ErrNoProgress)
			}
			return nil
		})
		var text []byte
		if err == nil {
			text, err = json.Marshal(withoutNaN(row[0]))
		}
		if err != nil {
			return Record{at: at}.Errorf("cannot be read: %w", err)
		}
		if len(text) > maxRecordBytes {
			return Record{at: at}.Errorf("%w", errTooLarge)
		}
		if err := emit(newRecord(at, "", value{kind: gjson.JSON, raw: string(text)})); err != nil {
			return err
		}
	}
	return nil
}

// guard turns the panics of a library on a damaged file into errors.
func guard(read func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("its data does not fit its schema")
		}
	}()
	return read()
}

// withoutNaN replaces the NaN that pandas stores for a missing number, which JSON cannot hold.
func withoutNaN(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			v[name] = withoutNaN(member)
		}
	case []any:
		for i, item := range v {
			v[i] = withoutNaN(item)
		}
	case float32:
		if math.IsNaN(float64(v)) {
			return nil
		}
	case float64:
		if math.IsNaN(v) {
			return nil
		}
	}
	return v
}
