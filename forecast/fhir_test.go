package forecast

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/dataset"
	"hone/forecast/internal/fhir"
)

var (
	atCutoff = Selection{Cutoff: "2024-03-10"}
	// In the resources of these tests, <Text> is a CodeableConcept and «Text» an attachment.
	shortConcept    = regexp.MustCompile(`<([^<>]*)>`)
	shortAttachment = regexp.MustCompile(`«[^»]*»`)
	shortDates      = strings.NewReplacer("BEFORE", `"2024-03-01T09:00:00-05:00"`, "AFTER",
		`"2024-03-11T09:00:00-05:00"`, "LATER", `"2024-04-02T09:00:00-05:00"`)
)

// resourceJSON expands "Type/id fields" into a resource of the patient p.
func resourceJSON(short string) string {
	name, fields, _ := strings.Cut(short, " ")
	kind, id, _ := strings.Cut(name, "/")
	fields = shortAttachment.ReplaceAllStringFunc(fields, func(text string) string {
		return fmt.Sprintf(`{"contentType": "text/plain; charset=utf-8", "data": %q}`,
			base64.StdEncoding.EncodeToString([]byte(strings.Trim(text, "«»"))))
	})
	fields = shortDates.Replace(shortConcept.ReplaceAllString(fields, `{"coding": [{"code": "1", "display": "$1"}]}`))
	return fmt.Sprintf(`{"resourceType": %q, "id": %q, "subject": {"reference": "Patient/p"}, %s}`, kind, id, fields)
}

func ndjson(resources ...string) string {
	var lines strings.Builder
	for _, short := range resources {
		lines.WriteString(resourceJSON(short) + "\n")
	}
	return lines.String()
}

var relativeReference = regexp.MustCompile(`"reference": "\w+/`)

// bundle links its resources by urn:uuid, as Synthea does.
func bundle(resources ...string) string {
	var entries []string
	for _, short := range resources {
		_, id, _ := strings.Cut(strings.Fields(short)[0], "/")
		resource := relativeReference.ReplaceAllString(resourceJSON(short), `"reference": "urn:uuid:`)
		entries = append(entries, fmt.Sprintf(`{"fullUrl": "urn:uuid:%s", "resource": %s,
			"request": {"method": "POST"}}`, id, resource))
	}
	return `{"resourceType": "Bundle", "type": "transaction", "entry": [` + strings.Join(entries, ",\n") + "]}"
}

// shapes gives, for each kind of resource that is read, the fields that name and date it.
var shapes = map[string]string{
	"AllergyIntolerance":       `"code": <NAME>, "recordedDate": DATE`,
	"CarePlan":                 `"title": "NAME", "period": {"start": DATE, "end": LATER}`,
	"Condition":                `"code": <NAME>, "onsetDateTime": DATE, "abatementDateTime": LATER`,
	"DiagnosticReport":         `"code": <Report>, "effectiveDateTime": DATE, "conclusion": "NAME"`,
	"DocumentReference":        `"date": DATE, "content": [{"attachment": «NAME»}]`,
	"Encounter":                `"class": {"code": "IMP"}, "type": [<NAME>], "period": {"start": DATE, "end": LATER}`,
	"ImagingStudy":             `"procedureCode": [<NAME>], "started": DATE`,
	"Immunization":             `"vaccineCode": <NAME>, "occurrenceDateTime": DATE`,
	"MedicationAdministration": `"medicationCodeableConcept": <NAME>, "effectivePeriod": {"start": DATE, "end": LATER}`,
	"MedicationRequest": `"medicationCodeableConcept": <NAME>, "authoredOn": DATE,
		"dispenseRequest": {"validityPeriod": {"end": LATER}}`,
	"MedicationStatement": `"medicationCodeableConcept": <NAME>, "effectivePeriod": {"start": DATE, "end": LATER}`,
	"Observation":         `"code": <Test>, "effectiveDateTime": DATE, "valueString": "NAME"`,
	"Procedure":           `"code": <NAME>, "performedPeriod": {"start": DATE, "end": LATER}`,
	"ServiceRequest":      `"code": <NAME>, "authoredOn": DATE, "occurrenceDateTime": LATER`,
}

// asOfExport are fields that an export fills in with hindsight.
const asOfExport = `"status": "LEAK", "statusReason": <LEAK>, "clinicalStatus": <LEAK>, "verificationStatus": <LEAK>,
	"text": {"div": "LEAK"}, "extension": [{"valueString": "LEAK"}], "meta": {
"lastUpdated": LATER, "tag": [{"display": "LEAK"}],
},
	"outcome": <LEAK>, "complication": [<LEAK>], "followUp": [<LEAK>], "abatementString": "LEAK",
		"stage": [{"summary": <LEAK>}],
	"reasonCode": [<LEAK>], "reasonReference": [{"reference": "Condition/later", "display": "LEAK"}],
		"report": [{"display": "LEAK"}],
	"reaction": [{"manifestation": [<LEAK>]}], "activity": [{"detail": {"code": <LEAK>}}],
		"relatesTo": [{"target": {"display": "LEAK"}}],
	"hospitalization": {"dischargeDisposition": <LEAK>}, "diagnosis": [{"condition": {"display": "LEAK"}}],
	"note": [{"text": "LEAK undated"}, {"time": AFTER, "text": "LEAK"}],
	"contained": [{"resourceType": "Condition", "id": "c", "code": <LEAK>, "onsetDateTime": BEFORE}]`

func TestNoFHIRResourceCrossesTheCutoff(t *testing.T) {
	resources := []string{
		`Patient/p "name": [{"family": "LEAK"}], "birthDate": "1960-01-01", "_birthDate": {"id": "LEAK"},
			"deceasedDateTime": LATER`,
		`Condition/later "code": <LEAK>, "onsetDateTime": AFTER`,
		`Encounter/stay "class": {"code": "IMP"}, "period": {"start": BEFORE, "end": LATER}`,
		`Encounter/next "period": {"start": AFTER}`,

		`Condition/backdated "code": <LEAK>, "onsetDateTime": BEFORE, "recordedDate": AFTER`,
		`Condition/found-later "code": <LEAK>, "onsetDateTime": BEFORE, "encounter": {"reference": "Encounter/next"}`,
		`Condition/annotated "code": <A>, "onsetDateTime": BEFORE, "note": [{"time": BEFORE, "text": "SEENNOTE"}]`,
		`AllergyIntolerance/backdated2 "code": <LEAK>, "onsetDateTime": BEFORE, "recordedDate": AFTER`,
		`Immunization/backdated3 "vaccineCode": <LEAK>, "occurrenceDateTime": BEFORE, "recorded": AFTER`,
		`MedicationStatement/backdated4 "medicationCodeableConcept": <LEAK>, "effectiveDateTime": BEFORE,
			"dateAsserted": AFTER`,
		`CarePlan/backdated5 "title": "LEAK", "period": {"start": BEFORE}, "created": AFTER`,

		`Observation/slow "code": <LEAK>, "effectiveDateTime": BEFORE, "issued": AFTER, "valueString": "LEAK"`,
		`Observation/long "code": <A>, "effectivePeriod": {"start": BEFORE, "end": AFTER},
			"component": [{"code": <B>, "valueString": "LEAK"}]`,
		`Observation/corrected "code": <A>, "status": "corrected", "meta": {"lastUpdated": AFTER},
			"effectiveDateTime": BEFORE, "issued": BEFORE, "valueString": "LEAK"`,
		`Observation/amended "code": <SEENAMENDED>, "status": "amended", "effectiveDateTime": BEFORE,
			"valueString": "LEAK"`,
		`Observation/member "code": <A>, "effectiveDateTime": BEFORE, "valueString": "LEAK"`,
		`Observation/nested "code": <A>, "effectiveDateTime": BEFORE, "valueString": "LEAK"`,
		`Observation/group "code": <A>, "effectiveDateTime": BEFORE,
			"hasMember": [{"reference": "Observation/nested"}]`,
		`DiagnosticReport/slow2 "code": <A>, "effectiveDateTime": BEFORE, "issued": AFTER, "conclusion": "LEAK",
			"presentedForm": [«LEAK»],
			"result": [{"reference": "Observation/member"}, {"reference": "Observation/group"}, {"reference": "#in"}],
			"contained": [{"resourceType": "Observation", "id": "in", "code": <A>, "effectiveDateTime": BEFORE,
				"valueString": "LEAK"}]`,
		`DiagnosticReport/early "code": <A>, "issued": BEFORE, "result": [{"reference": "Observation/slow",
			"display": "LEAK"}, {"reference": "#in"}, {"reference": "#late"}],
			"contained": [{"resourceType": "Observation", "id": "in", "code": <A>, "valueString": "SEENCONTAINED"},
				{"resourceType": "Observation", "id": "late", "code": <A>, "issued": AFTER, "valueString": "LEAK"}]`,

		`DocumentReference/whole-stay "date": BEFORE, "context": {"period": {"start": BEFORE, "end": LATER}},
			"content": [{"attachment": «LEAK»}]`,
		`DocumentReference/of-stay "date": BEFORE, "context": {"encounter": [{"reference": "Encounter/stay"}]},
			"content": [{"attachment": «LEAK»}]`,
		`DocumentReference/edited "date": BEFORE, "docStatus": "amended", "content": [{"attachment": «LEAK»}]`,
		`DocumentReference/remade "date": BEFORE,
			"content": [{"attachment": «LEAK»}, {"attachment": {"creation": AFTER}}]`,
		`DiagnosticReport/of-stay2 "code": <History and physical note>, "issued": BEFORE,
			"encounter": {"reference": "Encounter/stay"}, "presentedForm": [«LEAK»]`,

		`Medication/unused "code": <LEAK>`,
		`Medication/used "code": <SEENDRUG>, "batch": {"lotNumber": "LEAK"}`,
		`MedicationRequest/cancelled "status": "cancelled", "authoredOn": BEFORE,
			"medicationReference": {"reference": "Medication/used"}`,
	}
	for _, kind := range []string{
		"Appointment", "Claim", "ExplanationOfBenefit", "Goal", "Provenance", "Composition", "CareTeam", "Device",
	} {
		resources = append(resources,
			kind+"/"+kind+` "code": <LEAK>, "description": "LEAK", "date": BEFORE, "created": BEFORE`)
	}
	markers := "SEENNOTE SEENAMENDED SEENCONTAINED SEENDRUG"
	for _, kind := range fhir.Kinds() {
		if shapes[kind] == "" {
			t.Fatalf("%s is read, but has no shape in this test", kind)
		}
		seen := "SEEN" + strings.ToUpper(kind)
		markers += " " + seen
		for i, c := range [][2]string{
			{seen, "BEFORE"}, {"LEAK", "AFTER"}, {"LEAK", `"2024-03"`}, {"LEAK", `"2024"`}, {"LEAK", "null"},
		} {
			fields := strings.NewReplacer("NAME", c[0], "DATE", c[1]).Replace(shapes[kind])
			resources = append(resources, fmt.Sprintf("%s/%s%d %s, %s", kind, kind, i, fields, asOfExport))
		}
	}
	backwards := slices.Clone(resources)
	slices.Reverse(backwards)
	for form, text := range map[string]string{
		"bundle": bundle(resources...), "bulk": ndjson(resources...), "backwards": ndjson(backwards...),
	} {
		t.Run(form, func(t *testing.T) {
			examples, _ := load(t, atCutoff, "export.json", text)
			shown := shownToTarget(t, examples[0])
			assertSealed(t, markers, shown)
			if strings.Contains(shown, "ended") || strings.Contains(shown, "resolved") {
				t.Error("the target saw that something will end")
			}
		})
	}
}

var smallRecord = []string{
	`Patient/p "gender": "male", "birthDate": "1950-06-01", "deceasedDateTime": "2024-04-01",
		"identifier": [{"system": "http://h/mrn", "value": "42"}]`,
	`Condition/c1 "code": <Pneumonia>, "onsetDateTime": "2023-01-05", "abatementDateTime": "2023-02-01"`,
	`Condition/c2 "code": <Asthma>, "onsetDateTime": "2023-01-05",
		"verificationStatus": {"coding": [{"code": "entered-in-error"}]}`,
	`Condition/c3 "code": <Gout>, "onsetAge": {"value": 40}`,
	`Observation/bp "code": <Blood pressure>, "category": [{"coding": [{"code": "vital-signs"}]}],
		"effectiveDateTime": BEFORE,
		"component": [{"code": <Systolic>, "valueQuantity": {"value": 120, "unit": "mm[Hg]"}}]`,
	`Observation/cea "code": {"text": "CEA"}, "effectiveDateTime": BEFORE, "issued": "2024-03-04T10:00:00Z",
		"valueQuantity": {"comparator": ">", "value": 5.5, "unit": "ng/mL"}, "interpretation": [<High>]`,
	`DocumentReference/d "date": BEFORE, "content": [{"attachment": «Feels well.»}]`,
	`DiagnosticReport/d2 "code": <Progress note>, "issued": BEFORE, "presentedForm": [«Feels well.»]`,
	`ServiceRequest/o1 "code": <PET scan>, "authoredOn": BEFORE`,

	`Encounter/e "class": {"code": "AMB"}, "type": [<Oncology visit>], "period": {"start": AFTER}`,
	`Observation/hb "code": <Hemoglobin>, "category": [{"coding": [{"code": "laboratory"}]}],
		"effectiveDateTime": AFTER`,
	`Observation/weight "code": <Weight>, "category": [{"coding": [{"code": "vital-signs"}]}],
		"effectiveDateTime": AFTER`,
	`DiagnosticReport/cbc "code": <Blood count>, "effectiveDateTime": AFTER,
		"result": [{"reference": "Observation/hb"}]`,
	`ServiceRequest/o2 "code": <Chest imaging>, "authoredOn": AFTER`,
	`Procedure/ct "code": <CT of chest>, "performedDateTime": "2024-03-15",
		"basedOn": [{"reference": "ServiceRequest/o2"}]`,
	`ImagingStudy/ct2 "procedureCode": [<CT of chest>], "started": "2024-03-15"`,
	`ServiceRequest/o3 "code": <Referral to dietitian>, "authoredOn": "2024-03-16"`,
	`MedicationRequest/m "authoredOn": "2024-03-17", "medicationReference": {"reference": "#m"},
		"contained": [{"resourceType": "Medication", "id": "m", "code": <Cisplatin>}]`,
	`MedicationRequest/no "authoredOn": "2024-03-17", "medicationCodeableConcept": <Aspirin>, "doNotPerform": true`,
	`Procedure/skipped "code": <Biopsy>, "status": "not-done", "performedDateTime": "2024-03-18"`,
	`Encounter/death "type": [<Death certification>], "period": {"start": LATER}`,
}

func TestAFHIRRecord(t *testing.T) {
	examples, skipped := load(t, atCutoff, "p.json", bundle(smallRecord...))
	want := []string{
		"2023-01-05 diagnosis: Pneumonia | 2023-02-01: resolved",
		"2024-03-01 imaging: PET scan | ordered",
		"2024-03-01 lab: CEA | 2024-03-04: >5.5 ng/mL (High)",
		"2024-03-01 note: Feels well.",
		"2024-03-01 observation: Blood pressure | Systolic: 120 mm[Hg]",

		"1 follow-up: Oncology visit", "1 lab: Blood count", "5 imaging: CT of chest",
		"6 referral: Referral to dietitian", "7 treatment: Cisplatin",
	}
	if diff := cmp.Diff(want, append(recordOf(examples[0]), truthOf(examples[0])...)); diff != "" {
		t.Error(diff)
	}
	if e := examples[0]; e.Group != "p" || !strings.HasPrefix(e.Conversation[0].Text, "Sex: male. Age: 73.") ||
		skipped.String() != "FHIR resources without a date, a name or a patient: 1; "+
			"FHIR resources that are in error, not done, not begun or dated after death: 3" {
		t.Errorf("got %+v, and skipped %+v", e, skipped)
	}
}

func TestEveryFormOfExportGivesTheSameCase(t *testing.T) {
	want, _ := load(t, atCutoff, "p.json", bundle(smallRecord...))
	bulk := []string{"log.ndjson", `{"eventId": "kickoff"}`, "._junk.json", "\x00", "readme.txt", "Hello"}
	for i, short := range slices.Backward(smallRecord) {
		bulk = append(bulk, fmt.Sprintf("fhir/%02d.ndjson", 50-i), resourceJSON(short))
	}
	referring := func(by string) []string {
		return []string{"all.ndjson", strings.ReplaceAll(ndjson(smallRecord...), `"reference": "Patient/p"`, by)}
	}
	for form, files := range map[string][]string{
		"bulk, in a folder": bulk,
		"overlapping pages": {"1.json", bundle(smallRecord[:12]...), "2.json", bundle(smallRecord[4:]...)},
		"a bundle in a bundle": {
			"p.json",
			`{"resourceType": "Bundle", "entry": [{"resource": ` + bundle(smallRecord...) + `}, {"response": {}}]}`,
		},
		"a list of bundles":      {"p.json", "[" + bundle(smallRecord...) + "]"},
		"absolute references":    referring(`"reference": "https://h/fhir/Patient/p/_history/3"`),
		"conditional references": referring(`"reference": "Patient?identifier=http://h/mrn|42"`),
		"logical references":     referring(`"identifier": {"system": "http://h/mrn", "value": "42"}`),
	} {
		if got, _ := load(t, atCutoff, files...); dataset.Hash(got) != dataset.Hash(want) {
			t.Errorf("%s gives %s", form, toJSON(t, got))
		}
	}
}

func TestPatientsAreNeverMixed(t *testing.T) {
	// Both files call their medication and their prescription 1.
	record := func(patient, drug string) string {
		return strings.NewReplacer("Patient/p", "Patient/"+patient).Replace(ndjson(`Medication/1 "code": <`+drug+`>`,
			`MedicationRequest/1 "authoredOn": BEFORE, "medicationReference": {"reference": "Medication/1"}`,
			`Encounter/1 "period": {"start": AFTER}`))
	}
	examples, _ := load(t, atCutoff, "a.json", record("a", "Aspirin"), "b.json", record("b", "Bisoprolol"))
	want := []string{"2024-03-01 treatment: Aspirin | ordered", "2024-03-01 treatment: Bisoprolol | ordered"}
	if diff := cmp.Diff(want, append(recordOf(examples[0]), recordOf(examples[1])...)); diff != "" {
		t.Error(diff)
	}

	dir := writeFiles(t, "a.json", ndjson(`Patient/p "birthDate": "1950"`), "b.json",
		ndjson(`Patient/p "birthDate": "1990"`))
	if _, _, err := Load(t.Context(), dir, atCutoff); err == nil || !strings.Contains(err.Error(), "another person") {
		t.Errorf("two people with one id give %v", err)
	}
}
