package audit

import (
	"encoding/json"
	"fmt"
	"os"
)

// spool keeps the records' text on disk, so that they can be graded in any order without being held in memory.
type spool struct {
	file    *os.File
	offsets []int64 // where each record starts, and where the last one ends
}

func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, "records-*.tmp")
	if err != nil {
		return nil, fmt.Errorf("set the records aside: %w", err)
	}
	// Where an open file can be removed, not even a crash leaves it behind.
	_ = os.Remove(file.Name())
	return &spool{file: file, offsets: []int64{0}}, nil
}

func (s *spool) add(m material) error {
	data, err := json.Marshal(m)
	if err == nil {
		_, err = s.file.Write(data)
	}
	if err != nil {
		return fmt.Errorf("set the records aside: %w", err)
	}
	s.offsets = append(s.offsets, s.offsets[len(s.offsets)-1]+int64(len(data)))
	return nil
}

// at may be called from many goroutines.
func (s *spool) at(position int) (m material, err error) {
	data := make([]byte, s.offsets[position+1]-s.offsets[position])
	if _, err := s.file.ReadAt(data, s.offsets[position]); err != nil {
		return m, fmt.Errorf("read a record back: %w", err)
	}
	err = json.Unmarshal(data, &m)
	return m, err
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
