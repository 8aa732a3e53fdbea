package effects

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// vector is stored exactly and compactly: the base64 of each number's IEEE 754 bits as a varint.
// The bytes are reversed first, so that zeros and round numbers, which most are, take one to three.
type vector []float64

func (v vector) MarshalText() ([]byte, error) {
	packed := make([]byte, 0, 3*len(v))
	for _, x := range v {
		packed = binary.AppendUvarint(packed, bits.ReverseBytes64(math.Float64bits(x)))
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

func (v *vector) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	for *v = nil; err == nil && len(packed) > 0; {
		x, size := binary.Uvarint(packed)
		if size <= 0 {
			return errors.New("a stored vector holds a broken number")
		}
		*v, packed = append(*v, math.Float64frombits(bits.ReverseBytes64(x))), packed[size:]
	}
	return err
}
