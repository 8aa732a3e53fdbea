package llm

import "hone/budget"

// EstimateShared is [Model.Estimate] for one of several requests that share the prefix which
// [Message.EndsPrefix] marks. If that is long enough to be cached, the first writes it and the rest read it.
func (m *Model) EstimateShared(req Request, outputTokens int, first bool) budget.Amount {
	usage := budget.Usage{Input: likely.input(req), Output: int64(outputTokens)}
	for i, message := range req.Messages {
		prefix := likely.input(Request{System: req.System, Messages: req.Messages[:i+1]})
		switch {
		case !message.EndsPrefix || prefix*likely.bytesPerToken < cacheableBytes:
		case first:
			usage.CacheWrite = prefix
		default:
			usage.Cached = prefix
		}
	}
	return m.price().Cost(usage)
}
