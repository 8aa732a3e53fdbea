package search

import (
	"path/filepath"

	"hone/internal/fault"
	"hone/run"
	"hone/strategies/prompts"
)

// Winners returns the prompts that the search in dir found, each with the examples that it was searched on.
func Winners(dir string) ([]prompts.Prompt, error) {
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
	name, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	winners := make([]prompts.Prompt, len(result.Results))
	for i, target := range result.Results {
		winners[i] = prompts.Prompt{Name: filepath.Base(name), Text: target.Prompt, Pinned: target.Pinned, Seen: target.Search.ExampleIDs}
		if len(result.Results) > 1 {
			winners[i].Name += ":" + target.Target
		}
	}
	return winners, nil
}
