# What genai-prices does not record. Check it whenever the table is generated.
credit: >-
  Prices: pydantic/genai-prices (MIT). Shutdown dates: OpenAI's and Anthropic's Go SDKs, and LiteLLM (MIT).
  Cache minimums: LiteLLM.

# The table takes the ids that match `chat` and not `skip`: other media, tools of their own, and models long gone.
chat:
  anthropic: ^claude-
  google: ^gemini-
  openai: ^(gpt-|o\d)
skip: >-
  image|audio|realtime|tts|transcribe|translate|whisper|live|embedding|search|vision|omni|banana|robotics|decision|codex|oss|:|ft-|^claude-([23v]|\w+-4-0)|^gemini-(1\.|2\.0|flash|pro|2\.5-flash-preview)|^gpt-(3|4$|4-|4\.5)|^o1-(mini|preview)

# The fewest tokens that are cached. The first pattern that matches holds.
cache_minimums:
  - {match: '^claude-(haiku-4-5|opus-4-[56])$', tokens: 4096}
  - {match: '^claude-opus-4-7$', tokens: 2048}
  - {match: '^claude-(\w+-4-|sonnet-5$)', tokens: 1024}
  - {match: '^claude-', tokens: 512}
  - {match: '^gemini-2\.5-(pro|flash-lite)', tokens: 2048}
  - {match: '^gemini-', tokens: 4096}
  - {match: '.', tokens: 1024}

# A replacement is a living model of the same maker at a like price. Where only the fact of a shutdown is known,
# the date is a day by which it had happened.
shutdowns:
  claude-opus-4-1: {date: 2027-01-01, replacement: claude-opus-5-5}
  claude-opus-4-5: {date: 2027-01-22, replacement: claude-opus-5-5}
  claude-sonnet-4-5: {date: 2026-11-30, replacement: claude-sonnet-5-5}
  gemini-2.5-flash: {date: 2026-12-01, replacement: gemini-3.5-flash-lite}
  gemini-2.5-pro: {date: 2026-12-01, replacement: gemini-3.8-flash}
  gemini-3-pro-preview: {date: 2027-01-01, replacement: gemini-3.1-pro-preview}
  gemini-3.1-flash-lite: {date: 2027-05-07, replacement: gemini-3.5-flash-lite}
  gemini-4-argon: {date: 2026-12-15, replacement: gemini-4-carbon}
  gpt-4.1: {date: 2027-01-14, replacement: gpt-6.2-sol}
  gpt-4.1-mini: {date: 2027-01-14, replacement: gpt-6-luna}
  gpt-4.1-nano: {date: 2026-10-23, replacement: gpt-6-luna}
  gpt-4o: {date: 2027-01-14, replacement: gpt-6.2-sol}
  gpt-4o-2024-05-13: {date: 2026-10-23, replacement: gpt-6.2-sol}
  gpt-4o-mini: {date: 2027-01-14, replacement: gpt-6-luna}
  gpt-5: {date: 2026-12-11, replacement: gpt-6.2-sol}
  gpt-5-mini: {date: 2026-12-11, replacement: gpt-6-luna}
  gpt-5-nano: {date: 2026-12-11, replacement: gpt-6-luna}
  gpt-5-pro: {date: 2026-12-11, replacement: gpt-6.3-astra}
  gpt-5.1: {date: 2027-04-01, replacement: gpt-6.2-sol}
  gpt-5.4-nano: {date: 2027-04-01, replacement: gpt-6-luna}
  gpt-5.5-cyber-preview: {date: 2027-02-01, replacement: gpt-5.5-cyber}
  o1: {date: 2026-10-23, replacement: gpt-6.2-sol}
  o1-pro: {date: 2026-10-23, replacement: gpt-6.3-astra}
  o3: {date: 2026-12-11, replacement: gpt-6.2-sol}
  o3-mini: {date: 2026-10-23, replacement: gpt-6.1-terra}
  o3-pro: {date: 2026-12-11, replacement: gpt-6.3-astra}
  o4-mini: {date: 2026-10-23, replacement: gpt-6.1-terra}
