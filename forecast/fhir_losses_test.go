package forecast

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/internal/fault"
)

// framed adds what any case needs: something known, and an action.
func framed(resources ...string) []string {
	return append(resources,
		`Condition/frame1 "code": <Asthma>, "onsetDateTime": "2020-01-05"`,
		`Encounter/frame2 "period": {"start": "2024-04-01"}`)
}

// inside returns a framed case's record and truth, without the frame.
func inside(t *testing.T, selection Selection, files ...string) (lines []string, skipped string) {
	t.Helper()
	examples, left := load(t, selection, files...)
	truth := truthOf(examples[0])
	return append(recordOf(examples[0])[1:], truth[:len(truth)-1]...), left.String()
}

func TestOnlyWhatCliniciansDidIsAnAction(t *testing.T) {
	const drug, service = `MedicationRequest/r "medicationCodeableConcept": <X>, "authoredOn": DATE, `,
		`ServiceRequest/r "code": <X>, "authoredOn": DATE, `
	const patient = `{"reference": "Patient/p"}`
	for short, label := range map[string]string{
		drug + `"intent": "order"`:                           "",
		drug + `"intent": "order", "reportedBoolean": false`: "",
		service + `"intent": "reflex-order"`:                 "",

		drug + `"intent": "proposal"`:                                                           "proposed",
		drug + `"intent": "option"`:                                                             "an option",
		drug + `"intent": "plan", "reportedBoolean": true`:                                      "reported",
		drug + `"intent": "order", "reportedReference": ` + patient:                             "self-reported",
		service + `"intent": "plan"`:                                                            "planned",
		service + `"intent": "directive"`:                                                       "not an order",
		`Procedure/r "code": <X>, "performedDateTime": DATE, "asserter": ` + patient:            "self-reported",
		`Observation/r "code": <X>, "issued": DATE, "performer": [` + patient + `]`:             "self-reported",
		`Immunization/r "vaccineCode": <X>, "occurrenceDateTime": DATE, "primarySource": false`: "reported",
	} {
		after, _ := inside(t, atCutoff, "p.json", bundle(framed(strings.ReplaceAll(short, "DATE", "AFTER"))...))
		if isAction := len(after) == 1; isAction != (label == "") {
			t.Errorf("%s gives the actions %q", short, after)
		}
		before, _ := inside(t, atCutoff, "p.json", bundle(framed(strings.ReplaceAll(short, "DATE", "BEFORE"))...))
		if label != "" && before[0] != "2024-03-01 observation: X | "+label {
			t.Errorf("%s is shown as %q", short, before)
		}
	}
}

func TestAnOrderAndItsProcedureAreOneActionWhateverElseItIsBasedOn(t *testing.T) {
	got, _ := inside(t, atCutoff, "p.json", bundle(framed(
		`ServiceRequest/o "code": <Lung surgery>, "authoredOn": AFTER`,
		`Procedure/next "code": <Biopsy>, "status": "preparation", "performedDateTime": AFTER`,
		`Procedure/done "code": <Lobectomy>, "performedDateTime": "2024-03-15",
			"basedOn": [{"reference": "CarePlan/c"}, {"reference": "ServiceRequest/o"}]`)...))
	if diff := cmp.Diff([]string{"5 procedure: Lobectomy"}, got); diff != "" {
		t.Error(diff)
	}
}

func content(contentType, data string) string {
	return fmt.Sprintf(`"contentType": %q, "data": %q`, contentType, base64.StdEncoding.EncodeToString([]byte(data)))
}

func document(attachments ...string) string {
	return `DocumentReference/d "date": BEFORE, "type": <Letter>, "content": [{"attachment": {` +
		strings.Join(attachments, `}}, {"attachment": {`) + `}}]`
}

func TestANoteIsReadOrCounted(t *testing.T) {
	const note, unread = "Fièvre 39°", "attached notes that are not in the data"
	plain, binary := content("text/plain", note), "Binary/b "+content("text/html", "<p>"+note+"</p>")
	for name, c := range map[string]struct {
		resources     []string
		text, skipped string
	}{
		"Latin-1":  {[]string{document(content(`Text/Plain; charset="ISO-8859-1"`, "Fi\xe8vre 39\xb0"))}, note, ""},
		"UTF-16":   {[]string{document(content("text/plain", "\xff\xfeO\x00K\x00"))}, "OK", ""},
		"Japanese": {[]string{document(content("text/plain;charset=Shift_JIS", "\x94\xad\x94\x4d"))}, "発熱", ""},
		"no charset": {
			[]string{document(content("text/plain", "Fi\xe8vre"))}, "Fi\ufffdvre", "not valid in their charset: 1",
		},

		"in parts": {[]string{document(plain, content("text/plain", "Admit."))}, note + " Admit.", ""},
		"in three forms": {
			[]string{document(content("application/pdf", "%"), plain, content("text/html", "Hi"))}, note, "",
		},
		"a PDF": {[]string{document(content("application/pdf", "%PDF"))}, "Letter", unread},

		"a Binary":         {[]string{document(`"url": "Binary/b"`), binary}, note, ""},
		"a Binary by URL":  {[]string{binary, document(`"url": "https://h/fhir/Binary/b/_history/2"`)}, note, ""},
		"an absent Binary": {[]string{document(`"url": "Binary/other"`), binary}, "Letter", unread},
		"a contained Binary": {
			[]string{document(`"url": "#c"`) + `, "contained": [{"resourceType": "Binary", "id": "c", ` + plain +
				`}]`}, note, "",
		},
		"a report's Binary": {
			[]string{`DiagnosticReport/r "code": <Progress note>, "issued": BEFORE,
				"presentedForm": [{"url": "Binary/b"}]`, binary},
			note, "",
		},
		"a Binary that was changed": {
			[]string{document(`"url": "Binary/b"`) + `, "docStatus": "amended"`, binary}, "Letter", "unknown time: 1",
		},
		"an unread kind": {[]string{document(plain), `Composition/c "date": BEFORE`}, note, "not read: Composition"},
	} {
		got, skipped := inside(t, atCutoff, "p.ndjson", ndjson(framed(c.resources...)...))
		if got[0] != "2024-03-01 note: "+c.text || !strings.Contains(skipped, c.skipped) ||
			c.skipped == "" && skipped != "" {
			t.Errorf("%s: got %q, and skipped %q", name, got, skipped)
		}
	}
}

func TestANoteNeverComesFromAnAmbiguousBinary(t *testing.T) {
	got, skipped := inside(t, atCutoff, "p.json", ndjson(framed(document(`"url": "Binary/1"`))...),
		"x.json", ndjson("Binary/1 "+content("text/plain", "Of x")), "y.json",
		ndjson("Binary/1 "+content("text/plain", "Of y")))
	if got[0] != "2024-03-01 note: Letter" || skipped == "" {
		t.Errorf("got %q, and skipped %q", got, skipped)
	}
}

func TestAMissingPageIsNeverPassedOver(t *testing.T) {
	page := func(links ...string) string {
		for i, link := range links {
			relation, query, _ := strings.Cut(link, " ")
			links[i] = fmt.Sprintf(`{"relation": %q, "url": "https://h/fhir?%s"}`, relation, query)
		}
		return strings.Replace(bundle(framed()...), `"transaction"`,
			`"searchset", "link": [`+strings.Join(links, ",")+"]", 1)
	}
	const refused, doubted = "next page is not in the data", "may be missing: 1"
	first := page("self a", "next a&p=2")
	for name, c := range map[string]struct {
		pages []string
		want  string
	}{
		"whole":                 {[]string{first, page("self p=2&a")}, ""},
		"the first alone":       {[]string{first}, refused},
		"in a list":             {[]string{"[" + first + "]"}, refused},
		"without a self link":   {[]string{page("next p=2")}, refused},
		"beside another search": {[]string{first, page("self b")}, refused},
		"without the last":      {[]string{first, page("self a&p=2", "previous a", "next a&p=3")}, refused},
		"under another address": {[]string{first, page("self token", "previous a")}, doubted},
		"a last without links":  {[]string{page("next p=2"), page()}, doubted},
	} {
		var files []string
		for i, text := range c.pages {
			files = append(files, fmt.Sprint(i, ".json"), text)
		}
		_, skipped, err := Load(t.Context(), writeFiles(t, files...), atCutoff)
		got := skipped.String()
		if fault.IsMisuse(err) {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" || (err != nil) != (c.want == refused) {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
	}
}
