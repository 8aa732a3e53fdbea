package strategies

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

// allowFor takes account of the looks behind the stored answers, and of the runs to reuse.
func (g *grid) allowFor(sources *run.Sources, done progress) error {
	if len(sources.Dirs()) > 0 {
		if err := g.findReusable(sources, done.run); err != nil {
			return err
		}
		if err := g.inheritLooks(done.looks, sources); err != nil {
			return err
		}
	}
	if g.stored != nil {
		done.looks.Latest = max(done.looks.Latest, g.stored.look)
	}
	return nil
}

// findReusable notes the jobs that other runs have finished, so that neither the plan nor the run sets money aside for
// them. For a new run, r is nil.
func (g *grid) findReusable(sources *run.Sources, r *run.Run) error {
	preview, err := sources.Preview(r)
	if err != nil {
		return err
	}
	defer preview.Close()
	found := make([][]*job, len(g.order))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, example := range g.order {
		group.Go(func() error {
			s, err := g.blank(example)
			if err == nil {
				found[i], err = g.tryJobs(evaluator.Evaluator{Client: preview, Task: g.task}, &s)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	g.reusable, g.reusedEntrants = map[exampleJob]bool{}, map[int]bool{}
	for i, jobs := range found {
		for _, j := range jobs {
			g.reusable[exampleJob{g.order[i].ID, j.ID}] = true
			if j.judge == noJudge {
				g.reusedEntrants[j.entrant] = true
			}
		}
	}
	return nil
}

type exampleJob struct {
	example string
	job     uint64
}

// tryJobs returns the jobs of an example that succeed on a client which buys nothing.
func (g *grid) tryJobs(using evaluator.Evaluator, s *exampleResult) (done []*job, err error) {
	lacking := map[[2]int]bool{} // answers, by entrant and repeat
	for _, j := range g.jobs(s.example) {
		answer := [2]int{j.entrant, j.repeat}
		if j.Model == nil || lacking[answer] {
			continue
		}
		switch cost, err := g.do(context.Background(), using, s, j); {
		case err != nil && !errors.Is(err, budget.ErrExhausted):
			return nil, err
		case cost != nil:
			done = append(done, j)
		case j.role() == llm.Target:
			lacking[answer] = true
		}
	}
	return done, nil
}

// inheritLooks starts a run at the looks of its sources, if it takes the answers of two or more entrants from them.
// Otherwise reuse would be a way to test the same answers again, with a few more, as if for the first time.
func (g *grid) inheritLooks(taken *looks, sources *run.Sources) error {
	if len(g.reusedEntrants) < 2 || len(taken.Families) > 0 {
		return nil
	}
	for i, dir := range sources.Dirs() {
		var earlier Result
		if err := readComparison(dir, &earlier); err != nil {
			return err
		}
		theirs, err := loadLooks(func(key string) ([]byte, bool, error) { return sources.Load(i, key) }, &earlier)
		if err != nil {
			return err
		}
		if theirs.Latest > taken.Latest {
			*taken = *theirs
		}
	}
	return nil
}
