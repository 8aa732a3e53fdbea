package forecast

import (
	"slices"
	"strings"
	"unicode"
)

// fillers are words that tell no two actions apart: grammar, the verbs of any order, units and forms of a drug.
var fillers = strings.Fields(`
	a an and as at by for from in of on or plus the to with
	administer administration begin check continue do give initiate obtain order perform prescribe repeat schedule start
	clinic exam examination finding level procedure refer referral regime regimen scan study test visit appointment
	auc cycle dose g gy h hr iv kg m2 mcg meq mg ml po unit unt
	capsule infusion injectable injection oral solution tablet`)

// expansions spell out common abbreviations and regimens, so that either form earns the same credit.
var expansions = map[string]string{
	"ct": "computed tomography", "mri": "magnetic resonance imaging", "pet": "positron emission tomography",
	"cxr": "chest x ray", "xray": "x ray", "ecg": "electrocardiogram", "ekg": "electrocardiogram",
	"cbc": "complete blood count", "fbc": "complete blood count",
	"bmp": "basic metabolic panel", "cmp": "comprehensive metabolic panel",
	"cea": "carcinoembryonic antigen", "psa": "prostate specific antigen", "tsh": "thyroid stimulating hormone",
	"pft": "pulmonary function", "lft": "liver function", "followup": "follow up",
	"ebus": "endobronchial ultrasound", "tme": "total mesorectal excision",
	"radiotherapy": "radiation therapy", "rt": "radiation therapy", "sbrt": "stereotactic body radiation therapy",
	"chemo": "chemotherapy", "fu": "fluorouracil", "5fu": "fluorouracil",
	"folfox": "fluorouracil leucovorin oxaliplatin", "mfolfox6": "fluorouracil leucovorin oxaliplatin",
	"folfiri": "fluorouracil leucovorin irinotecan", "folfirinox": "fluorouracil leucovorin irinotecan oxaliplatin",
	"capox": "capecitabine oxaliplatin", "xelox": "capecitabine oxaliplatin", "capeox": "capecitabine oxaliplatin",
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r)
	})
}

// keywords returns the sorted set of the words that say which action a description means. Doses are not among them.
func keywords(description string) []string {
	var set []string
	for _, written := range words(description) {
		if full, found := expansions[singular(written)]; found {
			written = full
		}
		for word := range strings.FieldsSeq(written) {
			unit := strings.TrimLeftFunc(word, unicode.IsNumber) // of 500mg
			if unit != "" && !slices.Contains(fillers, unit) && !slices.Contains(fillers, singular(word)) {
				set = append(set, singular(word))
			}
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// singular drops a final s. It need not be right, only the same on both sides.
func singular(word string) string {
	if len(word) > 3 && word != "ebus" {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// overlap is the Dice coefficient of two sorted sets: 1 when they are equal, and lower
// both for a word that is left out and for one that is added on the off chance.
func overlap(a, b []string) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}
