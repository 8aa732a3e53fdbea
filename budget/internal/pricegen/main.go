// Pricegen writes hone's price table from the data.json of pydantic/genai-prices, gzipped, and from facts.yaml.
// Run it in the project's root, with the day on which the data was current:
//
//	go run ./budget/internal/pricegen data.json.gz 2027-01-04
package main

import (
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"hone/budget"
)

const tablePath = "budget/prices.json"

//go:embed facts.yaml
var factsYAML []byte

// facts is the content of facts.yaml.
type facts struct {
	Credit        string
	Chat          map[string]*regexp.Regexp
	Skip          *regexp.Regexp
	CacheMinimums []struct {
		Match  *regexp.Regexp
		Tokens int64
	} `yaml:"cache_minimums"`
	Shutdowns map[string]struct {
		Date        time.Time
		Replacement string
	}
}

// entry is one model in the table.
type entry struct {
	budget.Listing
	Tiers map[string]float64 `json:"tiers,omitempty"`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pricegen:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: pricegen DATA.json.gz YYYY-MM-DD")
	}
	day, err := time.Parse(time.DateOnly, args[1])
	if err != nil {
		return err
	}
	file, err := os.Open(args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	source, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	table, err := generate(source, day)
	if err != nil {
		return err
	}
	return os.WriteFile(tablePath, table, 0o600)
}

// generate returns the table with a line for each model, so that an update reads as a diff.
func generate(source io.Reader, day time.Time) ([]byte, error) {
	var known facts
	var makers []sourceMaker
	if err := errors.Join(yaml.Unmarshal(factsYAML, &known), json.NewDecoder(source).Decode(&makers)); err != nil {
		return nil, err
	}
	var lines []string
	for _, maker := range makers {
		for _, model := range maker.Models {
			if chat := known.Chat[maker.ID]; chat == nil || !chat.MatchString(model.ID) ||
				known.Skip.MatchString(model.ID) {
				continue
			}
			e, err := model.entry(day)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", model.ID, err)
			}
			known.addTo(&e, model.ID)
			encoded, err := json.Marshal(e)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", model.ID, err)
			}
			lines = append(lines, fmt.Sprintf("    %q: %s", maker.ID+"/"+model.ID, encoded))
		}
	}
	slices.Sort(lines)
	return fmt.Appendf(nil, "{\n  \"credit\": %q,\n  \"date\": %q,\n  \"models\": {\n%s\n  }\n}\n",
		known.Credit, day.Format(time.RFC3339), strings.Join(lines, ",\n")), nil
}

func (f *facts) addTo(e *entry, id string) {
	e.Shutdown, e.Replacement = f.Shutdowns[id].Date, f.Shutdowns[id].Replacement
	for _, minimum := range f.CacheMinimums {
		if minimum.Match.MatchString(id) {
			e.CacheMinimum = minimum.Tokens
			return
		}
	}
}
