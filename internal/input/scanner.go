package input

import "bytes"

// scanner follows the nesting of JSON text across chunks. It does not validate.
type scanner struct {
	depth             int
	inString, escaped bool
	pauseDepth        int // pause at each bracket that opens a level down to this one
	paused            bool
}

// scan returns how much of chunk it took: all of it, unless the object ends, nests too deep or reaches a pause.
func (s *scanner) scan(chunk []byte) int {
	s.paused = false
	for i := 0; i < len(chunk); i++ {
		if s.inString {
			i += s.scanString(chunk[i:])
			continue
		}
		switch c := chunk[i]; c {
		case '"':
			s.inString = true
		case '{', '[':
			s.depth++
			s.paused = s.depth <= s.pauseDepth
			if s.paused || s.depth > maxDepth {
				return i + 1
			}
		case '}', ']':
			if s.depth--; s.depth == 0 {
				return i + 1
			}
		}
	}
	return len(chunk)
}

// scanString returns the index of the last byte that it took: the next quote, or the end of the chunk.
func (s *scanner) scanString(chunk []byte) int {
	if s.escaped {
		s.escaped = false
		return 0
	}
	end := bytes.IndexByte(chunk, '"')
	if end < 0 {
		s.escaped = endsInEscape(chunk)
		return len(chunk) - 1
	}
	s.inString = endsInEscape(chunk[:end])
	return end
}

func endsInEscape(text []byte) bool { return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1 }
