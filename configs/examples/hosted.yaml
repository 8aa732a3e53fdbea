# Two hosted models, each searched with half of the budget and confirmed under two judges.
# Needs OPENAI_API_KEY, ANTHROPIC_API_KEY and GEMINI_API_KEY.
targets: [openai/gpt-4.1-mini, gemini/gemini-3.1-flash-lite]
judges: [anthropic/claude-haiku-4-5, openai/gpt-4.1]  # the first steers the search
data: main
objective: length-adjusted  # a longer answer must earn its length
budget: {usd: 50, time: 4h}
