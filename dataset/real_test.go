//go:build real

package dataset

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hone/internal/fault"
	"hone/internal/input"
)

func realFile(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("HONE_REAL_DATA")
	if dir == "" {
		t.Fatal("HONE_REAL_DATA must name the folder of real data")
	}
	return filepath.Join(dir, name)
}

func TestRealCounts(t *testing.T) {
	type counts struct{ examples, criteria, themed int }
	for name, want := range map[string]counts{
		"healthbench-2012.jsonl.gz": {2012, 23878, 842},
		"consensus-225.jsonl.gz":    {225, 472, 225},
		"json-array-637.json.gz":    {637, 7377, 637},
		"graded-hard-1000.jsonl.gz": {1000, 11846, 0},
	} {
		examples, err := Read(realFile(t, name))
		if err != nil {
			t.Fatal(err)
		}
		got := counts{examples: len(examples)}
		for _, e := range examples {
			got.criteria += len(e.Rubric)
			if e.Theme() != "" {
				got.themed++
			}
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
		if again, err := readText(t, written(t, examples)); err != nil || Hash(again) != Hash(examples) {
			t.Errorf("%s changed on being written: %v", name, err)
		}
	}
}

// repeatedIDs returns the example on each line of a file that mixes main and Consensus records.
func repeatedIDs(t *testing.T) (path string, lines []*Example) {
	t.Helper()
	path = realFile(t, "repeated-ids-344.jsonl.gz")
	for record, err := range input.Table(path) {
		if err != nil {
			t.Fatal(err)
		}
		example, err := Parse(record.Raw())
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, example)
	}
	return path, lines
}

func TestRealClashingIDNamesBothLines(t *testing.T) {
	path, lines := repeatedIDs(t)
	_, err := Read(path)
	if !fault.IsMisuse(err) {
		t.Fatalf("got %v", err)
	}
	named := regexp.MustCompile(`line (\d+)`).FindAllStringSubmatch(err.Error(), -1)
	if len(named) != 2 {
		t.Fatalf("got %v", err)
	}
	first, _ := strconv.Atoi(named[0][1])
	second, _ := strconv.Atoi(named[1][1])
	if a, b := lines[first-1], lines[second-1]; a.ID != b.ID || a.digest() == b.digest() ||
		!strings.Contains(err.Error(), a.ID) {
		t.Errorf("those lines do not clash: %v", err)
	}
}

func TestRealRepeatsCountOnceAndNeverStraddleASplit(t *testing.T) {
	_, lines := repeatedIDs(t)
	for _, e := range lines {
		e.ID = e.digest() // as a user would who gave each rubric its own id
	}
	examples, err := readText(t, written(t, lines))
	if err != nil || len(examples) != 301 {
		t.Fatalf("got %d examples, %v", len(examples), err)
	}
	for seed := range uint64(20) {
		training, held := Split(examples, 80, seed)
		inTraining := map[string]bool{}
		for _, e := range training {
			inTraining[e.ownCluster()] = true
		}
		heldOut := map[string]bool{}
		for _, e := range held {
			heldOut[e.ownCluster()] = true
		}
		if got := len(inTraining) + len(heldOut); got != 183 || len(held) < 79 {
			t.Errorf("seed %d: %d conversations on the two sides, and %d examples held out", seed, got, len(held))
		}
	}
}

func TestRealNearDuplicatesAreFoundAndLittleElse(t *testing.T) {
	examples, err := Read(realFile(t, "healthbench-2012.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	sizes := map[string]int{}
	for _, cluster := range FindClusters(examples) {
		sizes[cluster]++
	}
	largest := slices.Max(slices.Collect(maps.Values(sizes)))
	t.Logf("%d examples make %d clusters, the largest of %d", len(examples), len(sizes), largest)
	if len(sizes) < len(examples)*99/100 || largest > 5 {
		t.Error("distinct conversations were joined")
	}
	for name, edit := range smallEdits {
		clusters, found := FindClusters(withCopies(examples, edit)), 0
		for _, e := range examples {
			if clusters[e.ID] == clusters[e.ID+"+"] {
				found++
			}
		}
		if t.Logf("%s: %d copies found", name, found); found < len(examples)*97/100 {
			t.Error("too few")
		}
	}
}
