// Prices as of 2026-12-21. The figures are from the model catalogue of pi 1.11.0.
//
// Each row is a provider, a model, and the US dollars for a million tokens of input, output, cache
// reads and cache writes. Cached tokens without a price of their own cost as much as other input.
// Some models cost more once a call has more input tokens than noted. That is not counted.
{"anthropic", "claude-fable-5", {10, 50, 1, 12.5}},
{"anthropic", "claude-fable-5-1", {10, 50, 0.25, 12.5}},
{"anthropic", "claude-fable-5-2", {8, 40, 0.2, 10}},
{"anthropic", "claude-haiku-4-5", {1, 5, 0.1, 1.25}},
{"anthropic", "claude-haiku-4-5-20251001", {1, 5, 0.1, 1.25}},
{"anthropic", "claude-haiku-5-5", {0.1, 0.5, 0.01, 0.125}},  // Dearer past 100,000.
{"anthropic", "claude-opus-4-5", {5, 25, 0.5, 6.25}},
{"anthropic", "claude-opus-4-5-20251101", {5, 25, 0.5, 6.25}},
{"anthropic", "claude-opus-4-6", {5, 25, 0.5, 6.25}},
{"anthropic", "claude-opus-4-7", {5, 25, 0.5, 6.25}},
{"anthropic", "claude-opus-4-8", {5, 25, 0.5, 6.25}},
{"anthropic", "claude-opus-5", {5, 25, 0.5, 6.25}},
{"anthropic", "claude-opus-5-5", {4, 20, 0.2, 5}},
{"anthropic", "claude-opus-5-6", {4, 20, 0.2, 5}},
{"anthropic", "claude-sonnet-4-6", {3, 15, 0.3, 3.75}},
{"anthropic", "claude-sonnet-5", {2, 10, 0.2, 2.5}},
{"anthropic", "claude-sonnet-5-5", {2, 10, 0.1, 2.5}},
{"anthropic", "claude-sonnet-5-6", {2, 10, 0.1, 2.5}},
{"openai", "gpt-4.1", {2, 8, 0.5, 2}},
{"openai", "gpt-4.1-mini", {0.4, 1.6, 0.1, 0.4}},
{"openai", "gpt-4o", {2.5, 10, 1.25, 2.5}},
{"openai", "gpt-4o-mini", {0.15, 0.6, 0.075, 0.15}},
{"openai", "gpt-5.1", {1.25, 10, 0.125, 1.25}},
{"openai", "gpt-5.2", {1.75, 14, 0.175, 1.75}},
{"openai", "gpt-5.2-pro", {21, 168, 21, 21}},
{"openai", "gpt-5.3-codex", {1.75, 14, 0.175, 1.75}},
{"openai", "gpt-5.4", {2.5, 15, 0.25, 2.5}},  // Dearer past 272,000.
{"openai", "gpt-5.4-mini", {0.75, 4.5, 0.075, 0.75}},
{"openai", "gpt-5.4-nano", {0.2, 1.25, 0.02, 0.2}},
{"openai", "gpt-5.4-pro", {30, 180, 30, 30}},  // Dearer past 272,000.
{"openai", "gpt-5.5", {5, 30, 0.5, 5}},  // Dearer past 272,000.
{"openai", "gpt-5.5-pro", {30, 180, 30, 30}},  // Dearer past 272,000.
{"openai", "gpt-5.6-luna", {0.2, 1.2, 0.02, 0.25}},  // Dearer past 272,000.
{"openai", "gpt-5.6-sol", {4, 20, 0.4, 5}},  // Dearer past 272,000.
{"openai", "gpt-5.6-terra", {2, 12, 0.2, 2.5}},  // Dearer past 272,000.
{"openai", "gpt-6-astra", {10, 50, 1, 12.5}},  // Dearer past 272,000.
{"openai", "gpt-6-luna", {0.1, 0.5, 0.01, 0.125}},  // Dearer past 272,000.
{"openai", "gpt-6-sol", {2, 10, 0.2, 2.5}},  // Dearer past 272,000.
{"openai", "gpt-6.1-sol", {2, 10, 0.1, 2.5}},  // Dearer past 272,000.
{"openai", "gpt-6.1-terra", {1, 5, 0.05, 1.25}},  // Dearer past 272,000.
{"openai", "gpt-6.2-astra", {8, 40, 0.4, 10}},  // Dearer past 272,000.
{"openai", "gpt-6.2-sol", {2, 10, 0.1, 2.5}},  // Dearer past 272,000.
{"openai", "gpt-6.3-astra", {8, 40, 0.4, 10}},  // Dearer past 272,000.
