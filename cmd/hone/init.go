package main

import (
	"strings"

	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/starter"
	"hone/cmd/hone/internal/view"
	"hone/configs"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/llm/provider"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented " + configs.DefaultFile + ", or a sheet of examples to fill in",
		Long: `Init writes a config file for the providers whose keys are in the environment or,
with no key, for models served by Ollama. It never overwrites a file.

A FILE that ends in .xlsx or .csv gets a sheet for your own examples, with a row per criterion.`,
		Example: `  hone init
  hone init --example self-hosted vllm.yaml
  hone init examples.xlsx`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && starter.IsSheet(args[0]) {
				return writeSheet(cmd, args[0])
			}
			return writeConfig(cmd, args)
		},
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

func writeSheet(cmd *cobra.Command, file string) error {
	if valueOf(cmd, "example") != "" {
		return fault.WithHint(fault.Misusef("--example writes a config file, not a sheet"), "name a .yaml file")
	}
	if err := starter.CreateSheet(file); err != nil {
		return err
	}
	out := view.New(cmd.OutOrStdout())
	out.Line("Wrote %s. Replace its fictional rows with your own: one for each criterion, with negative points "+
		"for a fault. A row without a prompt belongs to the one above.", file)
	out.Verbatim("Then check it:", shell.Command("data", file))
	return out.Err()
}
