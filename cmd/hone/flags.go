package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hone/configs"
	"hone/internal/fault"
)

func isOn(cmd *cobra.Command, flag string) bool { return valueOf(cmd, flag) == "true" }

func valueOf(cmd *cobra.Command, flag string) string { return cmd.Flag(flag).Value.String() }

func addTrustFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("trust", false, "run the commands that a run's folder names, without asking")
}

// checkNoFlagSwallowed refuses a flag that took the next one for its value. With $DIR unset,
// --run $DIR --dry-run would otherwise spend money.
func checkNoFlagSwallowed(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			if strings.HasPrefix(value, "--") {
				err = fault.WithHint(fmt.Errorf("--%s has no value before %s", flag.Name, value),
					"a shell drops a variable that is not set, and reads $5 as one")
			}
		}
	})
	return err
}

// flagsFromEnvironment gives HONE_* variables to the flags that are not settings.
func flagsFromEnvironment(flags *pflag.FlagSet) error {
	for _, name := range []string{"config", "run", "dry-run", "json", "trust"} {
		variable := "HONE_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if value := os.Getenv(variable); value != "" && flags.Lookup(name) != nil && !flags.Changed(name) {
			if err := flags.Set(name, value); err != nil {
				return fmt.Errorf("%s must be true or false, not %q", variable, value)
			}
		}
	}
	return nil
}

func explainFlag(cmd *cobra.Command, err error) error {
	if args := cmd.Flags().Args(); !cmd.HasParent() && len(args) > 0 {
		return refuseUnknownCommand(cmd, args)
	}
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	written := "--" + cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName())
	return fault.WithHint(err, configs.Suggest(written, names))
}
