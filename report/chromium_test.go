//go:build browser

package report

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"hone/search"
	"hone/strategies"
)

// tab is a page of headless Chromium, which notes every request and every message to the console.
type tab struct {
	context.Context
	mu     sync.Mutex
	events []string
}

func newTab(t testing.TB) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-back-forward-cache", true))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	b := &tab{}
	ctx, cancel := chromedp.NewContext(allocator, chromedp.WithListener(b.note))
	t.Cleanup(cancel)
	b.Context = ctx
	b.do(t, chromedp.Navigate("about:blank"))
	return b
}

func (b *tab) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.events = append(b.events, "request "+e.Request.URL)
	case *runtime.EventConsoleAPICalled:
		b.events = append(b.events, fmt.Sprintf("console.%s %s", e.Type, e.Args[0].Value))
	case *runtime.EventExceptionThrown:
		b.events = append(b.events, "exception "+e.ExceptionDetails.Exception.Description)
	case *cdplog.EventEntryAdded:
		b.events = append(b.events, "log "+e.Entry.Text)
	}
}

// happened returns the events since it was last called.
func (b *tab) happened() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	b.events = nil
	return events
}

func (b *tab) do(t testing.TB, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(b, steps...); err != nil {
		t.Fatal(err)
	}
}

func (b *tab) open(t testing.TB, path string, width int64) {
	t.Helper()
	b.happened()
	b.do(t, chromedp.EmulateViewport(width, 900), chromedp.Navigate("file://"+path))
}

func eval[T any](t testing.TB, b *tab, script string) T {
	t.Helper()
	value, err := chromedp.Run(b, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return value
}

// TestBrowserShowsEveryKind keeps screenshots in the folder HONE_SCREENSHOTS, if that is set.
func TestBrowserShowsEveryKind(t *testing.T) {
	b, paths := newTab(t), pages(t)
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		t.Run(name, func(t *testing.T) {
			for scheme, width := range map[string]int64{"light": 1100, "dark": 360} {
				b.emulate(t, "screen", scheme)
				b.open(t, paths[name], width)
				b.photograph(t, name+"-"+scheme)
				eval[bool](t, b, `document.querySelectorAll(".part, .conversations > :first-child")
					.forEach(d => d.open = true), true`)
				for problem, script := range map[string]string{
					"markup became an element":  `document.images.length > 0`,
					"a chart is not drawn":      `!!document.querySelector("[data-chart]:empty")`,
					"the page scrolls sideways": `document.documentElement.scrollWidth > innerWidth`,
					"a table does not sort":     sortsWrongly,
					"a verdict is out of view": `[...document.querySelectorAll(".decides")]
						.some(cell => cell.getBoundingClientRect().right > innerWidth)`,
					"the advice is below the first screen": `document.querySelector(".advice h3")
						.getBoundingClientRect().bottom + scrollY > innerHeight`,
				} {
					if eval[bool](t, b, script) {
						t.Errorf("at %d pixels, %s", width, problem)
					}
				}
				says(t, eval[string](t, b, `document.body.innerText`), markup)
				if events := b.happened(); !slices.Equal(events, []string{"request file://" + paths[name]}) {
					t.Errorf("want a request for the page and nothing else, got %q", events)
				}
			}
		})
	}
}

// sortsWrongly clicks twice on the first heading of figures in every table.
const sortsWrongly = `[...document.querySelectorAll("table")].some(table => [-1, 1].some(sign => {
	const heading = table.querySelector("th.number");
	heading?.querySelector("button").click();
	const keys = [...table.tBodies[0].rows].map(row => row.cells[heading?.cellIndex]?.dataset.key)
		.filter(Boolean).map(Number);
	return keys.some((key, i) => i > 0 && sign * (key - keys[i - 1]) < 0);
}))`

func (b *tab) photograph(t *testing.T, name string) {
	t.Helper()
	folder := os.Getenv("HONE_SCREENSHOTS")
	if folder == "" {
		return
	}
	image, err := chromedp.Run(b, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, name+".png"), image, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// copied presses the first button of a kind, and returns what that puts on the clipboard.
func (b *tab) copied(t *testing.T, button string) string {
	t.Helper()
	b.do(t, chromedp.Click(chromedp.CSS(button)))
	done := fmt.Sprintf(`document.querySelector(%q).textContent.startsWith("Copied")`, button)
	if _, err := chromedp.Run(b, chromedp.Poll[bool](done)); err != nil {
		t.Fatal(err)
	}
	return eval[string](t, b, `navigator.clipboard.readText()`)
}

func (b *tab) emulate(t *testing.T, media, scheme string) {
	t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	params := emulation.SetEmulatedMediaParams{Media: media, Features: features}
	if _, err := chromedp.Call(b, emulation.SetEmulatedMedia, params); err != nil {
		t.Fatal(err)
	}
}

// leaveAndGoBack visits another page and returns, to a page that is loaded afresh.
func (b *tab) leaveAndGoBack(t *testing.T) {
	t.Helper()
	b.do(t, chromedp.Navigate("about:blank"), chromedp.NavigateBack())
	eval[bool](t, b, `new Promise(settled => requestAnimationFrame(() => setTimeout(settled, 0, true)))`)
}

func newTabWithClipboard(t *testing.T) *tab {
	b := newTab(t)
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		grant := cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: cdpbrowser.PermissionSettingGranted,
		}
		if _, err := chromedp.CallBrowser(b, cdpbrowser.SetPermission, grant); err != nil {
			t.Fatal(err)
		}
	}
	return b
}

func TestBrowserControls(t *testing.T) {
	b := newTabWithClipboard(t)

	t.Run("the prompt is copied exactly", func(t *testing.T) {
		const prompt = "\n  Be <b>kind</b> &amp; brief.\n\n\tÉté 请 " + markup + " \n"
		b.open(t, written(t)(save(published(t, searchRun, func(r *search.Result) {
			r.Results[0].Prompt, r.Results[0].Holdout = prompt, nil
		}))), 1100)
		if copied := b.copied(t, "[data-copy]"); copied != prompt {
			t.Errorf("copied %q", copied)
		}
	})

	t.Run("a table is filtered, also after Back and in print", func(t *testing.T) {
		b.open(t, written(t)(save(published(t, compareRun, func(r *strategies.Result) {
			*r = *ranking(strings.Fields("a b c d e f g h i j k l m n Needle needles")...)
		}))), 1100)
		b.do(t, chromedp.SendKeys(chromedp.CSS(".table input"), "NEEDLE"))
		b.leaveAndGoBack(t)
		b.emulate(t, "print", "light")
		defer b.emulate(t, "screen", "light")
		got := eval[string](t, b,
			`[...document.querySelector(".table").querySelectorAll("output, tbody td:first-child")]
			.filter(e => e.checkVisibility()).map(e => e.innerText).join()`)
		if got != "Filtered by “NEEDLE”: 2 of 16 rows.,Needle,needles" {
			t.Errorf("the filter leaves %q", got)
		}
	})

	t.Run("conversations are sorted and filtered", func(t *testing.T) {
		b.open(t, written(t)(savePrivate(targetsRun.dir(t))), 1100)
		shown := func(field string) []string {
			return eval[[]string](t, b, `[...document.querySelectorAll(".conversations > *")]
				.filter(e => e.checkVisibility())
				.map(e => e.dataset.`+field+` ?? e.querySelector(".change:not([hidden])").dataset.change)`)
		}
		choose := func(menu string, option int) string {
			return eval[string](t, b, fmt.Sprintf(`{const m = document.querySelector("[name=%s]"); m.selectedIndex = %d;
				m.dispatchEvent(new Event("input", {bubbles: true})); m.value}`, menu, option))
		}
		all := shown("change")
		choose("order", 1)
		gains := shown("change")
		if !strings.HasPrefix(all[0], "-") || strings.HasPrefix(gains[0], "-") || len(gains) != len(all) {
			t.Errorf("the first change is %s, and with gains first %s", all[0], gains[0])
		}
		for _, menu := range []string{"theme", "pairing"} {
			chosen := choose(menu, 1)
			if left := slices.Compact(shown(menu)); !slices.Equal(left, []string{chosen}) {
				t.Errorf("choosing %q leaves %q", chosen, left)
			}
			choose(menu, 0)
		}
		choose("order", 0)
		axis := choose("axis", 1)
		b.leaveAndGoBack(t)
		onAxis := eval[[]string](t, b, `[...document.querySelectorAll(".conversations > :not([hidden])")]
			.flatMap(c => [...c.querySelectorAll(".change:not([hidden]), .criterion:not([hidden]) [data-axis]")])
			.map(e => e.dataset.axis)`)
		if !slices.Equal(slices.Compact(onAxis), []string{axis}) || !strings.HasPrefix(shown("change")[0], "-") {
			t.Errorf("after Back, the axis %q leaves %q, from the change %s", axis, onAxis, shown("change")[0])
		}
		choose("axis", 0)
		id := eval[string](t, b, `document.querySelector(".conversations p small").textContent.split(" ")[0]`)
		b.do(t, chromedp.SendKeys(chromedp.CSS("#conversations input"), id))
		if n := len(shown("change")); n < 1 || n > 2 {
			t.Errorf("a search for %s leaves %d conversations", id, n)
		}
	})

	t.Run("a chart's tip stays text", func(t *testing.T) {
		b.open(t, written(t)(save(auditRun.dir(t))), 1100)
		at := eval[[]float64](t, b, `{const dot = document.querySelector("[data-chart] circle");
			dot.scrollIntoView({block: "center"});
			const box = dot.getBoundingClientRect(); [box.x + 4, box.y + 4]}`)
		b.do(t, chromedp.MouseEvent(chromedp.MouseMoved, at[0], at[1]))
		tip, err := chromedp.Run(b, chromedp.Poll[string](`document.querySelector("[aria-label=tip]").textContent`))
		if err != nil || !strings.Contains(tip, markup) || eval[int](t, b, `document.images.length`) > 0 {
			t.Errorf("the tip is %q: %v", tip, err)
		}
	})
}

func BenchmarkBrowserOpens100kAnswers(b *testing.B) {
	dir, tab := hundredThousandAnswers(b), newTab(b)
	paths := map[string]string{"shared": written(b)(save(dir)), "examples": written(b)(savePrivate(dir))}
	for name, path := range paths {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tab.open(b, path, 1100)
				eval[bool](b, tab, `new Promise(painted => requestAnimationFrame(() => setTimeout(painted, 0, true)))`)
			}
		})
	}
}
