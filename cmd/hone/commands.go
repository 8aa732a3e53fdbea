package main

import "github.com/spf13/cobra"

// engines returns the commands that make a run, which resume can continue.
func engines() []engine {
	return []engine{
		demoEngine(),
		searchEngine(),
		auditEngine(),
		compareEngine(),
		generateEngine(),
		gradeEngine(),
	}
}

// tools returns the other commands.
func tools() []*cobra.Command {
	return []*cobra.Command{
		newInitCommand(),
		newDataCommand(),
		newResumeCommand(),
		newStatusCommand(),
		newReportCommand(),
		newCalibrateCommand(),
		newLabelCommand(),
		newExportCommand(),
	}
}
