package main

import (
	"strings"

	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/starter"
	"hone/cmd/hone/internal/view"
	"hone/configs"
	"hone/internal/shell"
	"hone/llm/provider"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented " + configs.DefaultFile,
		Long: `Init writes a config file for the providers whose keys are in the environment or,
with no key, for models served by Ollama. It never overwrites a file.`,
		Example: `  hone init
  hone init --example self-hosted vllm.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: writeConfig,
	}
	cmd.Flags().String("example", "",
		"write the example with this `NAME` instead: "+strings.Join(starter.ExampleNames(), ", "))
	cmd.Flag("example").Annotations = map[string][]string{configs.ChoicesAnnotation: starter.ExampleNames()}
	return cmd
}

func writeConfig(cmd *cobra.Command, args []string) error {
	file, next := configs.DefaultFile, "hone search"
	if len(args) == 1 {
		file, next = args[0], next+" --config "+shell.Word(args[0])
	}
	out := view.New(cmd.OutOrStdout())
	if example := valueOf(cmd, "example"); example != "" {
		if err := starter.CreateExample(example, file); err != nil {
			return err
		}
		out.Line("Wrote %s. Edit it to name your own models.", file)
	} else {
		first := starter.New(provider.Available())
		if err := first.Create(file); err != nil {
			return err
		}
		out.Line("Wrote %s: %s answers, and %s grades.", file, first.Target, first.Judge)
		if first.Local {
			out.Notes("No provider's key is set, so these are local models that Ollama must serve. " +
				"The file says how to use hosted ones.")
		}
	}
	out.Verbatim("See the plan:", next+" --dry-run")
	out.Verbatim("Then search: ", next)
	return out.Err()
}
