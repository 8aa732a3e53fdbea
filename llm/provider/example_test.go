package provider_test

import (
	"fmt"
	"log"

	"hone/llm/provider"
)

func Example() {
	spec, err := provider.Parse("openai/gpt-6-luna")
	if err != nil {
		log.Fatal(err)
	}
	spec.Flex, spec.ReasoningEffort = true, "low"

	model, err := provider.New(spec)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: $%g per million tokens out, %d tokens to think in\n",
		model.ID, model.Price.Output, model.ReasoningTokens)
	// Output: gpt-6-luna: $0.25 per million tokens out, 4096 tokens to think in
}
