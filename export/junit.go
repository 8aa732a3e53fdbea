package export

import (
	"encoding/xml"
	"fmt"
	"io"

	"hone/guard"
	"hone/internal/phrase"
	"hone/strategies"
)

// JUnitFile is the name of a check's outcome in JUnit's XML.
const JUnitFile = "junit.xml"

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

func (n *junitCounts) add(c junitCase) {
	switch n.Tests++; {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

// writeJUnit gives each retest a suite, with a case for its score and one for each guard.
func writeJUnit(w io.Writer, check *strategies.CheckResult) error {
	report := junitReport{Name: "hone check"}
	for _, test := range check.Tests {
		suite := junitSuite{Name: test.Prompt + " on " + test.Target, Cases: []junitCase{scoreCase(test)}}
		for _, g := range test.Guards {
			suite.Cases = append(suite.Cases, guardCase(g))
		}
		for i, c := range suite.Cases {
			suite.Cases[i].Class = suite.Name
			suite.add(c)
			report.add(c)
		}
		report.Suites = append(report.Suites, suite)
	}
	encoded, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	}
	return err
}

func scoreCase(test strategies.RetestResult) junitCase {
	c := junitCase{Name: "score no worse", Output: fmt.Sprintf("%s to %s on %s: %s points, from %s to %s",
		phrase.Points(test.StoredScore), phrase.Points(test.Score), phrase.Counted(test.N, "example"),
		phrase.Gain(test.Mean), phrase.Gain(test.Low), phrase.Gain(test.High))}
	switch {
	case test.Verdict == strategies.Inconclusive:
		c.Error = &junitMessage{"no verdict: " + test.Withheld}
	case test.Worse:
		c.Failure = &junitMessage{"the score fell from " + c.Output}
	default:
		c.Output += "; a fall of " + phrase.Points(test.Detectable) + " would have been seen 4 times in 5"
	}
	return c
}

func guardCase(g guard.Result) junitCase {
	format := phrase.Gain
	if g.Kind == guard.Length || g.Kind == guard.Cost {
		format = func(x float64) string { return fmt.Sprintf("%.3g", x) }
	}
	c := junitCase{Name: g.String(), Output: fmt.Sprintf("%s on %s, from %s to %s",
		format(g.Value), phrase.Counted(g.N, "pair"), format(g.Low), format(g.High))}
	switch g.Finding {
	case guard.Broken:
		c.Failure = &junitMessage{"broken: " + c.Output}
	case guard.TooFew:
		c.Skipped = &junitMessage{string(g.Finding)}
	default:
	}
	return c
}
