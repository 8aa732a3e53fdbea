# Two hosted models, each searched with half of the budget and confirmed under two judges.
# Needs OPENAI_API_KEY, ANTHROPIC_API_KEY and GEMINI_API_KEY.
targets: [openai/gpt-6-luna, gemini/gemini-3.5-flash-lite]
judges: [anthropic/claude-haiku-5-5, openai/gpt-6.2-sol]  # the first steers the search
data: main
objective: length-adjusted  # a longer answer must earn its length
budget: {usd: 50, time: 4h}
