package input

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// The Parquet library allocates whatever a length or a count in the file asks for, and a failed allocation cannot be
// recovered from. So this file checks each of them first, against the bytes that are really there.

const (
	maxPageBytes  = 512 << 20 // uncompressed
	maxPageValues = 16 << 20
	maxPageHeader = 16 << 20
	// maxPadding is how many values a writer may add to fill a page's last run.
	maxPadding = 4096
	// maxBlockRatio is the most that Snappy or LZ4 can compress by.
	maxBlockRatio = 255
)

var errPageSizes = errors.New("the sizes that a page states do not fit its data")

// checkFooter decodes the metadata at the file's end. It leaves other faults there for the library to name.
func checkFooter(file io.ReaderAt, size int64) error {
	var trailer [8]byte
	_, _ = file.ReadAt(trailer[:], size-8)
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	if string(trailer[4:]) != "PAR1" || length > size-8 {
		return nil
	}
	_, err := decodeThrift(io.NewSectionReader(file, size-8-length, length), length, new(format.FileMetaData))
	return err
}

// decodeThrift decodes a value that takes at most limit bytes, and returns how many it took.
func decodeThrift(from *io.SectionReader, limit int64, into any) (length int64, err error) {
	for size := min(4096, limit); ; size = min(16*size, limit) {
		data := make([]byte, size)
		n, readErr := from.ReadAt(data, 0)
		values := boundedLists{new(thrift.CompactProtocol).NewReaderFromBytes(data[:n]), n}
		if err = thrift.NewDecoder(values).Decode(into); err == nil || readErr != nil || size == limit {
			return int64(values.BytesRead()), err
		}
	}
}

// boundedLists refuses a list with more items than there are bytes.
type boundedLists struct {
	thriftReader
	size int
}

// thriftReader can be embedded without hiding its method Reader.
type thriftReader = thrift.Reader

func (b boundedLists) ReadList() (thrift.List, error) {
	list, err := b.thriftReader.ReadList()
	if err == nil && int(list.Size) > b.size {
		err = io.ErrUnexpectedEOF
	}
	return list, err
}

func checkPages(table *parquet.File, file io.ReaderAt) error {
	frames, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	if err != nil {
		return err
	}
	defer frames.Close()
	paths := table.Schema().Columns()
	for _, group := range table.Metadata().RowGroups {
		for i, chunk := range group.Columns {
			column, _ := table.Schema().Lookup(paths[i]...)
			c := columnChunk{chunk.MetaData, column, frames}
			if err := c.check(file, table.Size()); err != nil {
				return fmt.Errorf("column %s: %w", quote(paths[i][0]), err)
			}
		}
	}
	return nil
}

// columnChunk is one column of one row group.
type columnChunk struct {
	format.ColumnMetaData
	column parquet.LeafColumn
	frames *zstd.Decoder
}

func (c columnChunk) check(file io.ReaderAt, fileSize int64) error {
	at := c.DataPageOffset
	if c.DictionaryPageOffset != 0 {
		at = c.DictionaryPageOffset
	}
	end := at + min(c.TotalCompressedSize, fileSize-at)
	for left := c.NumValues; left > 0 || at < end; {
		var header format.PageHeader
		length, err := decodeThrift(io.NewSectionReader(file, at, end-at), maxPageHeader, &header)
		if err != nil && left <= 0 {
			return nil // what follows the last page is no page
		}
		size := int64(header.CompressedPageSize)
		if at += length; err != nil || size < 0 || size > end-at {
			return errPageSizes
		}
		page := make([]byte, size)
		if _, err := file.ReadAt(page, at); err != nil {
			return err
		}
		values, err := c.checkPage(header, page, left)
		if err != nil {
			return err
		}
		at, left = at+size, left-values
	}
	return nil
}

// checkPage returns the number of values in a page, of which the chunk has so many left.
func (c columnChunk) checkPage(header format.PageHeader, page []byte, left int64) (values int64, err error) {
	v1, v2, size := header.DataPageHeader.V, header.DataPageHeaderV2.V, int64(header.UncompressedPageSize)
	values, encoding := int64(v1.NumValues), v1.Encoding
	if header.Type == format.DataPageV2 {
		values, encoding = int64(v2.NumValues), v2.Encoding
	}
	switch {
	case size < 0 || values < 0 || values > left:
		return 0, errPageSizes
	case size > maxPageBytes || values > maxPageValues:
		return 0, fmt.Errorf("a page is past the limit of %d MiB or %d values", maxPageBytes>>20, maxPageValues)
	}

	// A page of version 2 keeps its levels uncompressed, in front of the rest.
	body := pageReader{data: page, values: uint64(values)}
	if header.Type == format.DataPageV2 {
		body.checkRuns(body.take(int64(v2.RepetitionLevelsByteLength)), bits.Len(uint(c.column.MaxRepetitionLevel)))
		body.checkRuns(body.take(int64(v2.DefinitionLevelsByteLength)), bits.Len(uint(c.column.MaxDefinitionLevel)))
		size -= int64(len(page) - len(body.data))
	}
	if compressed := v2.IsCompressed; header.Type != format.DataPageV2 || !compressed.Valid || compressed.V {
		if body.data, err = c.decompress(body.data, size); err != nil {
			return 0, fmt.Errorf("a page cannot be decompressed: %w", err)
		}
	}
	switch header.Type {
	case format.DictionaryPage:
		body.bad = int(header.DictionaryPageHeader.V.NumValues) > 8*len(body.data)
	case format.DataPage:
		body.checkLevels(v1.RepetitionLevelEncoding, c.column.MaxRepetitionLevel)
		body.checkLevels(v1.DefinitionLevelEncoding, c.column.MaxDefinitionLevel)
		fallthrough
	case format.DataPageV2:
		body.checkValues(encoding)
	}
	if body.bad {
		return 0, errPageSizes
	}
	return values, nil
}

// decompress returns data that must come to this size, and allocates no more than the data can really hold.
func (c columnChunk) decompress(data []byte, size int64) (plain []byte, err error) {
	var stream io.Reader
	switch blockFits := size >= 0 && size <= maxBlockRatio*int64(len(data)); {
	case c.Codec == format.Uncompressed || len(data) == 0 && size == 0:
		return data, nil
	case c.Codec == format.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(data))
	case c.Codec == format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(data))
	case c.Codec == format.Zstd:
		stream, err = c.frames, c.frames.Reset(bytes.NewReader(data))
	case c.Codec == format.Snappy:
		if stated, _ := snappy.DecodedLen(data); int64(stated) == size && blockFits {
			return snappy.Decode(nil, data)
		}
	case c.Codec == format.Lz4Raw && blockFits:
		plain = make([]byte, size)
		n, err := lz4.UncompressBlock(data, plain)
		return plain[:n], err
	case c.Codec != format.Lz4Raw:
		err = fmt.Errorf("hone cannot read %s compression", c.Codec)
	}
	if err == nil && stream != nil {
		plain, err = io.ReadAll(io.LimitReader(stream, size+1))
	}
	if err == nil && int64(len(plain)) != size {
		err = errPageSizes
	}
	return plain, err
}

// pageReader goes through a page's data, and notes any count that is larger than the page's number of values.
type pageReader struct {
	data   []byte
	values uint64
	bad    bool
}

func (p *pageReader) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(p.data)) {
		p.bad, n = true, int64(len(p.data))
	}
	taken, p.data = p.data[:n], p.data[n:]
	return taken
}

// checkLevels takes runs that follow their length in bytes.
func (p *pageReader) checkLevels(encoding format.Encoding, maxLevel int) {
	if maxLevel == 0 || len(p.data) < 4 {
		return
	}
	runs := p.take(int64(binary.LittleEndian.Uint32(p.take(4))))
	if encoding == format.RLE {
		p.checkRuns(runs, bits.Len(uint(maxLevel)))
	}
}

// checkRuns counts the values in the hybrid of run-length encoding and bit packing.
func (p *pageReader) checkRuns(runs []byte, bitWidth int) {
	for total := uint64(0); len(runs) > 0; {
		header, n := binary.Uvarint(runs)
		count, size := header>>1, uint64(bitWidth+7)/8
		if header&1 == 1 { // in groups of eight
			count, size = 8*min(count, maxPageValues), count*uint64(bitWidth)
		} else if count == 0 {
			size = 0
		}
		if total += count; n <= 0 || total > p.values+maxPadding {
			p.bad = true
			return
		}
		runs = runs[min(uint64(n)+size, uint64(len(runs))):]
	}
}

func (p *pageReader) checkValues(encoding format.Encoding) {
	switch encoding {
	case format.RLE: // of truth values
		p.checkLevels(encoding, 1)
	case format.PlainDictionary, format.RLEDictionary: //nolint:staticcheck // older writers still use the first
		if len(p.data) > 0 {
			p.checkRuns(p.data[1:], int(p.data[0]))
		}
	case format.DeltaByteArray:
		p.checkDeltas() // the lengths of the prefixes, and then of the suffixes
		p.checkDeltas()
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		p.checkDeltas()
	}
}

// checkDeltas takes one sequence of delta-encoded numbers.
func (p *pageReader) checkDeltas() {
	perBlock, miniblocks, left := p.number(), p.number(), p.number()
	p.number() // the first value
	if max(perBlock, miniblocks, left) > p.values+maxPadding {
		p.bad = true
	}
	for !p.bad && left > 1 && len(p.data) > 0 {
		p.number() // the block's least delta
		for _, bitWidth := range p.take(int64(miniblocks)) {
			if count := perBlock / miniblocks; left > 1 {
				p.take(min(int64(count)*int64(bitWidth)/8, int64(len(p.data))))
				left -= min(left, count)
			}
		}
	}
}

func (p *pageReader) number() uint64 {
	number, n := binary.Uvarint(p.data)
	p.bad = p.bad || n == 0 && len(p.data) > 0
	p.take(int64(n))
	return number
}
