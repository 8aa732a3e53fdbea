package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"hone/budget"
	"hone/cmd/hone/internal/view"
	"hone/cmd/hone/internal/wire"
	"hone/internal/phrase"
	"hone/run"
)

// leastSaving is the least, in dollars, that a plan mentions.
const leastSaving = 0.01

// A saving is how much less the work of a plan would cost under an offer.
type saving struct {
	wire.Offer
	USD float64 `json:"usd"`
}

// savings plans again under each offer. A budget may then buy more, so it compares the price of a token.
func (s *session) savings(work job, caps budget.Amount, plan any) (found []saving) {
	now := work.estimate(plan)
	if now.USD < 2*leastSaving {
		return nil
	}
	for _, offer := range s.inputs.Offers() {
		offer.Suppose(func() {
			other, err := s.plan(work, caps)
			if err != nil {
				return // then it is no offer
			}
			then := work.estimate(other)
			if usd := now.USD - then.USD*float64(now.Tokens)/float64(max(then.Tokens, 1)); usd >= leastSaving {
				found = append(found, saving{offer, usd})
			}
		})
	}
	return found
}

func (s saving) String() string {
	saves := " would save about " + budget.Dollars(s.USD) + " of this"
	if s.Setting == "batch" {
		return "--batch" + saves + " where the provider has a batch service, and take hours."
	}
	return "`flex: true` on " + strings.Join(s.Models, ", ") + saves + ", with slower replies."
}

// withSavings returns a plan whose JSON also lists the savings.
func withSavings(plan any, savings []saving) (any, error) {
	if savings == nil {
		return plan, nil
	}
	var fields map[string]json.RawMessage
	data, err := json.Marshal(plan)
	if err = cmp.Or(err, json.Unmarshal(data, &fields)); err != nil {
		return nil, err
	}
	fields["savings"], err = json.Marshal(savings)
	return fields, err
}

// Cancel stops the batches that a run has left running, and keeps what they had finished.
func Cancel(ctx context.Context, request Request) error {
	status, err := run.ReadStatus(request.Dir)
	if err != nil {
		return err
	}
	saved, _, err := howStarted(request.Dir)
	if err != nil {
		return err
	}
	settings, _, err := saved.Resume(request.ConfigFile, request.Flags)
	if err != nil {
		return err
	}
	request.OnOpen()
	r, err := run.Open(request.Dir, run.Options{})
	if err != nil {
		return err
	}
	defer r.Close()
	s := session{Request: request, stderr: view.New(request.Stderr), inputs: wire.New(settings, false)}
	defer s.inputs.Close()
	batches := r.Client().Batches()
	models, err := s.inputs.Named(batches.Models)
	if err = cmp.Or(err, s.inputs.CheckKeys()); err != nil {
		return err
	}
	if batches.Running > 0 {
		s.stderr.Line("Cancelling %s. Providers take up to ten minutes, and bill what they have done.",
			view.Batches(batches))
	}
	if err := cmp.Or(r.Client().CancelBatches(ctx, models...), r.Close()); err != nil {
		return err
	}
	before := status.Spent.Amount
	if status, err = run.ReadStatus(request.Dir); err != nil {
		return err
	}
	return request.Print(status, func(p *view.Printer) {
		if paid := status.Spent.Sub(before); batches.Running > 0 {
			p.Line("Cancelled. Paid for, and kept for a resume: %s, %s.",
				phrase.Counted(paid.Calls, "call"), budget.Dollars(paid.USD))
		} else {
			p.Line("No batch is running.")
		}
		p.Blank()
		p.Status(status)
		p.LeftAtProviders(status.Traffic.Batches, request.Dir)
	})
}
