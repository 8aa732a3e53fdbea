package search

import (
	"path/filepath"

	"hone/internal/fault"
	"hone/run"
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
