package configs_test

import (
	"fmt"
	"log"

	"github.com/spf13/pflag"

	"hone/configs"
)

// A flag beats the file, and a cap that it does not name stays.
func Example() {
	flags := pflag.NewFlagSet("example", pflag.ContinueOnError)
	configs.AddFlags(flags, "targets", "budget")
	if err := flags.Parse([]string{"--target", "ollama/llama3.2", "--budget", "5"}); err != nil {
		log.Fatal(err)
	}
	var settings configs.Config
	if err := settings.Load("examples/hosted.yaml", flags); err != nil {
		log.Fatal(err)
	}
	caps, err := settings.Caps()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(settings.Targets, settings.Data, caps)
	// Output: [ollama/llama3.2] main $5.00, 4h0m0s
}
