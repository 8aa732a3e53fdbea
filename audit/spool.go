package audit

import (
	"encoding/json"
	"fmt"
	"os"
)

// spool keeps the records' text on disk, so that they can be graded in any order without being held in memory.
type spool struct {
	dir     string
	file    *os.File // nil until a record is added
	offsets []int64  // where each record starts, and where the last one ends
}

func (s *spool) add(m material) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "records-*.tmp"); err != nil {
			return fmt.Errorf("set the records aside: %w", err)
		}
		// Where an open file can be removed, not even a crash leaves it behind.
		_ = os.Remove(s.file.Name())
		s.offsets = []int64{0}
	}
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

func (s *spool) at(position int) (m material, err error) {
	data := make([]byte, s.offsets[position+1]-s.offsets[position])
	if _, err := s.file.ReadAt(data, s.offsets[position]); err != nil {
		return m, fmt.Errorf("read a record back: %w", err)
	}
	err = json.Unmarshal(data, &m)
	return m, err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
