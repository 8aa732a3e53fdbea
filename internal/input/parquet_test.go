package input

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"hone/internal/fault"
)

type parquetRow struct {
	Name  string   `parquet:"name,dict"`
	Score *float64 `parquet:"judge_score"`
	Tags  []string `parquet:"tags,list"`
	Count int64    `parquet:"count,delta"`
	Met   bool     `parquet:"met"`
}

func parquetFile(t testing.TB, rows int, options ...parquet.WriterOption) []byte {
	table := make([]parquetRow, rows)
	for i := range table {
		table[i] = parquetRow{"Zoë", new(0.5), []string{"a", fmt.Sprint(i)}, int64(i), true}
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, table, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

var codecs = []compress.Codec{
	&parquet.Uncompressed, &parquet.Snappy, &parquet.Lz4Raw, &parquet.Zstd, &parquet.Gzip, &parquet.Brotli,
}

func TestParquetReadsUnderEveryCodec(t *testing.T) {
	for _, codec := range codecs {
		for _, version := range []int{1, 2} {
			file := parquetFile(t, 300, parquet.Compression(codec), parquet.DataPageVersion(version),
				parquet.PageBufferSize(512), parquet.MaxRowsPerRowGroup(200))
			got, err := readScores(saved(t, "a.parquet", string(file)))
			if err != nil || strings.Count(got, "Zoë=0.5") != 300 {
				t.Errorf("%s, pages of version %d: got %.40q, %v", codec, version, got, err)
			}
		}
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Each byte in turn is made the start of a number of about a billion.
func TestDamagedParquetAsksForLittleMemory(t *testing.T) {
	huge := []byte{0xfe, 0xff, 0xff, 0xff, 0x07}
	path := saved(t, "a.parquet", "")
	for _, name := range []string{"plain", "delta", "snappy", "lz4", "zstd"} {
		original := filepath.Join("testdata", name+".parquet")
		clean, _ := os.ReadFile(original)
		if got, err := readScores(original); err != nil || strings.Count(got, "Zoë=0.5") != 20 {
			t.Fatalf("%s: got %q, %v", name, got, err)
		}
		for at := 4; at < len(clean)-len(huge); at++ {
			for _, replaced := range []int{1, len(huge)} {
				if err := os.WriteFile(path, slices.Concat(clean[:at], huge, clean[at+replaced:]), 0o600); err != nil {
					t.Fatal(err)
				}
				before := allocated()
				_, err := readScores(path)
				if took := allocated() - before; took > 64<<20 || err != nil && !fault.IsMisuse(err) {
					t.Fatalf("%s, %d bytes replaced at %d: %d MiB, %v", name, replaced, at, took>>20, err)
				}
			}
		}
	}
}
