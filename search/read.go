package search

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"hone/internal/fault"
	"hone/run"
	"hone/search/internal/step"
	"hone/strategies/prompts"
)

// ReadResult returns the latest result of the search in dir, which may be live or of an earlier format.
func ReadResult(dir string) (*Result, error) {
	var summary run.Summary
	if err := run.ReadResult(dir, &summary); err != nil {
		return nil, err
	}
	if summary.Kind != Kind {
		return nil, fault.Misusef("%s holds a run of %s, not a search, so it has no winner", dir, summary.Kind)
	}
	var result Result
	if err := run.ReadResult(dir, &result); err != nil {
		return nil, err
	}
	for i := range result.Results {
		result.Results[i].upgrade()
	}
	result.Across.upgrade()
	return &result, nil
}

// Winners returns the prompts that the search in dir recommends, each with the examples that it was searched on.
func Winners(dir string) ([]prompts.Prompt, error) {
	result, err := ReadResult(dir)
	if err != nil {
		return nil, err
	}
	name, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return convert(result.Results, func(target TargetResult) prompts.Prompt {
		winner := prompts.Prompt{
			Name: filepath.Base(name), Text: target.Prompt, Pinned: target.Pinned, Seen: target.Search.ExampleIDs,
		}
		if len(result.Results) > 1 {
			winner.Name += ":" + target.Target
		}
		return winner
	}), nil
}

// Shaped reports whether a prompt came out of this search, and was not given to it.
func (t TargetResult) Shaped(prompt string) bool {
	made := func(c Candidate) bool { return c.Operator != step.SeedOperator && sameText(c.Prompt, prompt) }
	return t.Candidate != "" && sameText(t.Candidate, prompt) || slices.ContainsFunc(t.Search.Candidates, made)
}

const searchedElsewhereKey = "search/searched-elsewhere"

// searchedElsewhere returns the ids of the examples that the searches in dirs were searched on. They may have shaped a
// seed, so no confirmation uses them. A run, if there is one, keeps the first answer, as its checkpoints rest on it.
func searchedElsewhere(dirs []string, r *run.Run) (ids []string, err error) {
	if r != nil {
		if saved, found, err := r.Load(searchedElsewhereKey); err != nil || found {
			err = cmp.Or(err, json.Unmarshal(saved, &ids))
			return ids, err
		}
		if r.Spent().Calls > 0 { // its seeds were fixed without them
			return nil, nil
		}
	}
	for _, dir := range dirs {
		var summary run.Summary
		if err := run.ReadResult(dir, &summary); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		} else if summary.Kind != Kind {
			continue
		}
		result, err := ReadResult(dir)
		if err != nil {
			return nil, err
		}
		for _, t := range result.Results {
			ids = append(ids, t.Search.ExampleIDs...)
		}
	}
	if r == nil || ids == nil {
		return ids, nil
	}
	encoded, _ := json.Marshal(ids) // it is a list of text
	return ids, r.Save(searchedElsewhereKey, encoded)
}
