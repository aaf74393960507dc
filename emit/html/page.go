// Package html renders the results of check, simulate and compare as one self-contained HTML page.
//
// The Go code computes only geometry and labels. All markup is in page.html, so html/template escapes every
// name. Each list and chart has a size limit, so a page does not grow with the site or the workload.
package html

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/qpolicy/qpolicy/compile/overview"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	stylesheet string
)

// status is a CSS class that selects a colour and an icon. The names of severities are statuses too.
type status string

const (
	statusSuccess status = "good"
	statusNote    status = "note"
	statusWarning status = "warning"
	statusError   status = "error"
)

// page is the data of page.html. The template omits a section whose field is empty.
type page struct {
	Command  string
	Subject  string // the site's name
	Status   status
	Title    string
	Subtitle string
	Summary  []string // paragraphs below the title

	KeyFigures []keyFigure
	CardLists  []cardList
	Variants   *variantTable
	WaitDeltas []waitDeltaTable
	Tables     []statisticsTable
	Sides      []*siteCharts // one site, or the old and the new
	Warnings   []string
}

// keyFigure is a number in the page header. OldValue is set only if a comparison changes it.
type keyFigure struct{ Label, OldValue, Value string }

// siteCharts holds the charts of one site. A nil chart is not shown.
type siteCharts struct {
	Label    string // "" if the page has one site
	Flow     *flowDiagram
	Calendar *reservationCalendar

	Utilization *areaChart
	Backlog     *areaChart
	Waits       *histogram
	Nodes       *nodeChart
}

// newSiteCharts returns the flow diagram and the reservation calendar of a site. label is "" if the page has one site.
func newSiteCharts(label string, site overview.Site) *siteCharts {
	return &siteCharts{Label: label, Flow: buildFlowDiagram(site), Calendar: buildCalendar(site)}
}

// HasFlow reports whether some site of the page has a flow diagram.
func (p *page) HasFlow() bool {
	return slices.ContainsFunc(p.Sides, func(s *siteCharts) bool { return s.Flow != nil })
}

// HasCalendar reports whether some site of the page has a reservation calendar.
func (p *page) HasCalendar() bool {
	return slices.ContainsFunc(p.Sides, func(s *siteCharts) bool { return s.Calendar != nil })
}

// HasSimulation reports whether the page has the charts of a simulation.
func (p *page) HasSimulation() bool {
	return slices.ContainsFunc(p.Sides, func(s *siteCharts) bool { return s.Nodes != nil })
}

// setWarnings sets the page's warnings to the first maxCardCount, followed by a note that counts the others.
func (p *page) setWarnings(warnings []string) {
	shown, omissionNote := truncateList(warnings, maxCardCount, "warning")
	p.Warnings = slices.Clone(shown)
	if omissionNote != "" {
		p.Warnings = append(p.Warnings, omissionNote)
	}
}

// render executes page.html with p, and returns the HTML document.
func (p *page) render() ([]byte, error) {
	stylesheetHash := sha256.Sum256([]byte(stylesheet))
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"style":     func() template.CSS { return template.CSS(stylesheet) },
		"styleHash": func() string { return base64.StdEncoding.EncodeToString(stylesheetHash[:]) },
		"text":      func(text string) string { return truncateText(maxTextLength, text) },
		"truncate":  truncateText,
		"percent":   func(fraction float64) string { return formatDecimal(100*fraction, 3) + "%" },
		"pixels":    func(length float64) string { return formatDecimal(length, 2) },
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, p)
	return out.Bytes(), err
}

// Length limits, in runes.
const (
	maxTextLength = 400
	maxNameLength = 40
)

// truncateText sanitizes text and limits it to maxLength runes, including the ellipsis.
func truncateText(maxLength int, text string) string {
	runes := []rune(format.SanitizeText(text))
	if len(runes) > maxLength {
		return string(runes[:maxLength-1]) + "…"
	}
	return string(runes)
}

// truncateList returns the first maxCount items, and a sentence that counts the others, or "".
func truncateList[T any](items []T, maxCount int, noun string) (shown []T, omissionNote string) {
	if len(items) <= maxCount {
		return items, ""
	}
	return items[:maxCount], "Not shown: " + formatCount(len(items)-maxCount, noun) + "."
}

// formatDecimal rounds value to digitCount decimal digits, and omits trailing zeros. digitCount must be positive.
func formatDecimal(value float64, digitCount int) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(value, 'f', digitCount, 64), "0"), ".")
}

// formatInteger formats value with thousands separators.
func formatInteger(value int) string { return message.NewPrinter(language.English).Sprint(value) }

// formatCount is diag.FormatCount with thousands separators.
func formatCount(count int, noun string) string {
	return strings.Replace(diag.FormatCount(count, noun), strconv.Itoa(count), formatInteger(count), 1)
}
