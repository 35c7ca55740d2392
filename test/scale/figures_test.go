package scale_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"html"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/seeds"
)

// figures are those of one shoot's API server, as a person reads them.
type figures struct{ shoot, availability, observed, verdict, budgetLeft string }

// readable rounds as the manual says: down.
func readable(namespace string, availability, observed float64, verdict string, left int64) figures {
	percent := func(share float64, decimals int) string {
		scale := math.Pow10(decimals)
		return strconv.FormatFloat(math.Floor(share*100*scale+1e-7)/scale, 'f', decimals, 64) + "%"
	}
	return figures{summary.ShortName(namespace), percent(availability, 3), percent(observed, 1), verdict, fmt.Sprint(left)}
}

func seconds(length string) string {
	return fmt.Sprint(int64(lo.Must(time.ParseDuration(length)).Seconds()))
}

var (
	pageRow = regexp.MustCompile(`(?s)<tr [^>]*data-namespace="([^"]+)".*?</tr>`)
	tags    = regexp.MustCompile(`<[^>]*>`)
)

func figure(markup, name string) string {
	found := regexp.MustCompile(`(?s)data-figure="` + name + `"[^>]*>(.*?)</(?:td|h1)>`).FindStringSubmatch(markup)
	return strings.TrimSpace(html.UnescapeString(tags.ReplaceAllString(cmp.Or(lo.LastOrEmpty(found), "missing"), "")))
}

func figuresOnPage(page string) []figures {
	return lo.Map(pageRow.FindAllStringSubmatch(page, -1), func(row []string, _ int) figures {
		of := func(name string) string { return figure(row[0], name) }
		return figures{summary.ShortName(row[1]), of("availability"), of("observed"), of("verdict"), seconds(of("budgetLeft"))}
	})
}

func TestEveryOutputHasTheSameFigures(t *testing.T) {
	t.Parallel()
	u, question := begin(t, seeds.Options{Seeds: 3, Shoots: 15}), "availability --slo 99.98 --month "+lastMonth

	month := decoded[query.Availability](u, 1, question)
	want := lo.Map(apiServers(month), func(i query.AvailabilityItem, _ int) figures {
		return readable(i.Namespace, *i.Availability, i.Observed, string(i.Verdict), i.LeftSeconds)
	})
	u.Expect(want).To(HaveLen(45))
	u.Expect(lo.Uniq(lo.Map(want, func(f figures, _ int) string { return f.verdict }))).To(Equal([]string{"missed", "undecided", "met"}))
	total := readable("", *month.APIServer.Availability, month.APIServer.Observed, "", 0)
	headline := fmt.Sprintf("API server %s available, with %s of the time observed", total.availability, total.observed)

	printed, _ := u.run(1, question+" -o csv")
	records, err := csv.NewReader(strings.NewReader(printed)).ReadAll()
	u.Expect(err).NotTo(HaveOccurred())
	u.Expect(lo.FilterMap(records[1:], func(record []string, _ int) (figures, bool) {
		cell := func(name string) string { return record[lo.IndexOf(records[0], name)] }
		number := func(name string) float64 { return lo.Must(strconv.ParseFloat(cmp.Or(cell(name), "0"), 64)) }
		return readable(cell("namespace"), number("availability"), number("observed"), cell("verdict"), int64(number("budgetLeftSeconds"))),
			cell("condition") == "APIServerAvailable"
	})).To(Equal(want), "CSV")

	printed, _ = u.run(1, question)
	top, table, _ := strings.Cut(strings.TrimSpace(printed), "\n\n")
	u.Expect(top).To(HavePrefix(headline))
	u.Expect(lo.Map(strings.Split(table, "\n")[1:], func(row string, _ int) figures {
		cells := strings.Fields(row)
		return figures{cells[0], cells[2], cells[3], cells[5], seconds(cells[6])}
	})).To(Equal(want), "terminal")

	address, _ := u.serve()
	u.awaitLoaded(address)
	served, err := get(address + "/availability?slo=99.98&month=" + lastMonth)
	u.Expect(err).NotTo(HaveOccurred())
	file, _ := u.run(1, question+" -o html")
	for name, page := range map[string]string{"served": served, "file": file} {
		u.Expect(figure(page, "headline")).To(Equal(headline), name)
		u.Expect(figuresOnPage(page)).To(Equal(want), name)
	}
}
