package golden

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

// Names that would fetch from the test's own server, or run, if they were taken for markup.
const (
	imageMarkup    = `<img/src=/leak>`
	scriptMarkup   = `<script>top.ran++</script>`
	combinedMarkup = `"></title></svg>` + imageMarkup + scriptMarkup

	oldSitePath = "old" + imageMarkup // the path of a site
)

// probePage loads each page in a narrow frame, and records how the browser rendered it.
const probePage = `<!DOCTYPE html><link rel="icon" href="data:,"><script>
var ran = 0, seen = {};
async function inspectPage(name) {
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {src: name, width: 400}));
  ran = 0;
  await new Promise(done => frame.onload = done);
  const page = frame.contentDocument, all = query => [...page.querySelectorAll(query)];
  const isDrawn = e => e.getBoundingClientRect().width > 0 && e.getBoundingClientRect().height > 0;
  seen[name] = {
    ran, text: page.body.textContent,
    foreign: all("script, img, iframe, link, object, [src], [onload], [onerror]").length,
    sections: all("section").filter(isDrawn).map(e => e.id),
    marks: [".area", ".jobs rect", ".heat path", ".box.dead-end", ".reservation .bar"].filter(query => all(query).some(isDrawn)),
    background: getComputedStyle(page.body).backgroundColor,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  };
}
onload = async () => {
  for (const name of %s) await inspectPage(name);
  document.body.appendChild(document.createElement("pre")).textContent = JSON.stringify(seen);
};
</script><body>`

// rendering is what probePage observed of one page in the browser.
type rendering struct {
	Ran, Foreign, Overflow int
	Text, Background       string
	Sections, Marks        []string
}

func TestHTMLReports_RenderInBrowser(t *testing.T) {
	t.Parallel()
	browser, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("QPOLICY_NEED_ALL") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not on PATH")
	}
	site := writeMarkupSites(t)
	const charts = "load waits nodes map week figures"
	cases := map[string]struct {
		args            []string
		sections, marks string
	}{
		"check":     {[]string{"check", "new"}, "findings map week", ".box.dead-end,.reservation .bar"},
		"simulate":  {[]string{"simulate", "new", "--jobs", "jobs.csv"}, "log unstarted " + charts, ".area,.jobs rect"},
		"aggregate": {[]string{"simulate", oldSitePath, "--count", "5000"}, "warnings " + charts, ".area,.heat path"},
		"vary":      {[]string{"simulate", "new", "--jobs", "jobs.csv", "--vary", "queue.far.resources_default.neednodes=big"}, "log variants gained load waits nodes figures", ".area,.jobs rect"},
		"compare":   {[]string{"compare", oldSitePath, "new", "--jobs", "jobs.csv"}, "changes lost violations " + charts, ".area,.jobs rect,.box.dead-end"},
	}
	// Escaping and the policy are each tested without the other, and "neither" shows that the probe can tell.
	policy := regexp.MustCompile(`<meta http-equiv="Content-Security-Policy"[^>]*>`)
	pages := map[string]string{}
	for name, c := range cases {
		pages[name] = renderHTMLPage(t, site, c.args)
		pages[name+"-without-policy"] = policy.ReplaceAllString(pages[name], "")
	}
	pages["unescaped"] = strings.Replace(pages["check"], "<main>", "<main>"+combinedMarkup, 1)
	pages["neither"] = policy.ReplaceAllString(pages["unescaped"], "")

	for scheme, background := range []string{"rgb(18, 22, 28)", "rgb(255, 255, 255)"} {
		seen, leaks := loadPagesInBrowser(t, browser, pages, fmt.Sprintf("--blink-settings=preferredColorScheme=%d", scheme))
		if !slices.Equal(leaks, []string{"/neither"}) || seen["neither"].Ran != 1 || seen["unescaped"].Ran != 0 {
			t.Errorf("requests came from %q; the script ran %d times without the policy, and %d with it", leaks, seen["neither"].Ran, seen["unescaped"].Ran)
		}
		for name, c := range cases {
			for _, r := range []rendering{seen[name], seen[name+"-without-policy"]} {
				if r.Ran != 0 || r.Foreign != 0 || !strings.Contains(r.Text, imageMarkup) || !strings.Contains(r.Text, scriptMarkup) {
					t.Errorf("%s: the names are not shown as text: %d scripts ran, %d elements were added", name, r.Ran, r.Foreign)
				}
				if r.Background != background || r.Overflow > 0 {
					t.Errorf("%s: the background is %s, expected %s; it is %d pixels too wide", name, r.Background, background, r.Overflow)
				}
				for _, expected := range append(strings.Fields(c.sections), strings.Split(c.marks, ",")...) {
					if !slices.Contains(r.Sections, expected) && !slices.Contains(r.Marks, expected) {
						t.Errorf("%s: %q is not drawn, only %q and %q", name, expected, r.Sections, r.Marks)
					}
				}
			}
		}
	}
}

// writeMarkupSites writes two sites and a workload whose names are HTML markup, and returns their directory. The new site's
// queue "far" has no nodes.
func writeMarkupSites(t *testing.T) string {
	dir := t.TempDir()
	files := map[string]string{"jobs.csv": "id,submit,user,group,queue,nodes,ppn,walltime,runtime,wait\n"}
	for i, queue := range []string{"near", "far", "near"} {
		id := `"` + strings.ReplaceAll(fmt.Sprint(i, combinedMarkup), `"`, `""`) + `"`
		files["jobs.csv"] += fmt.Sprintf("%s,%d,%s,%s,%s,1,4,3600,1800,900\n", id, 1709539200+i, scriptMarkup, imageMarkup, queue)
	}
	for side, feature := range map[string]string{oldSitePath: "big", "new": imageMarkup} {
		server := "set server scheduling = True\nset server default_queue = near\n"
		for _, queue := range []string{"near", "far"} {
			server += strings.ReplaceAll("create queue Q\nset queue Q queue_type = Execution\nset queue Q enabled = True\nset queue Q started = True\n", "Q", queue)
		}
		files[side+"/server.qmgr"] = server + `set queue far resources_default.neednodes = "` + feature + "\"\n"
		files[side+"/nodes"] = "n1 np=4 big\nn2 np=4\nn3 np=4\n"
		files[side+"/maui.cfg"] = "SRCFG[" + scriptMarkup + "] HOSTLIST=n3 STARTTIME=08:00:00 ENDTIME=09:00:00 USERLIST=" + scriptMarkup + "\n" + combinedMarkup + " 1\n"
	}
	labtest.WriteFiles(t, dir, files)
	return dir
}

// renderHTMLPage runs qpolicy in dir with args and --html, and returns the page that it writes. It ignores the exit status, but
// fails the test if there is no page.
func renderHTMLPage(t *testing.T, dir string, args []string) string {
	file := filepath.Join(t.TempDir(), "page.html")
	cmd := exec.CommandContext(t.Context(), filepath.Join(binaryDirectory, "qpolicy"), append(args, "--html", file)...)
	cmd.Dir = dir
	output, _ := cmd.CombinedOutput() // findings give status 1
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, output)
	}
	return string(page)
}

// loadPagesInBrowser serves pages, by name, from a local test server to a headless browser with the given flags. seen holds
// how each was rendered, and leaks lists those that requested any other resource.
func loadPagesInBrowser(t *testing.T, browser string, pages map[string]string, flags ...string) (seen map[string]rendering, leaks []string) {
	var names []string
	for name := range pages {
		names = append(names, name)
	}
	list, _ := json.Marshal(names)
	var lock sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Cache-Control", "no-store")
		if page, known := pages[r.URL.Path[1:]]; known {
			fmt.Fprint(w, page)
		} else if r.URL.Path == "/" {
			fmt.Fprintf(w, probePage, list)
		} else {
			lock.Lock()
			defer lock.Unlock()
			leaks = append(leaks, strings.TrimPrefix(r.Referer(), "http://"+r.Host))
		}
	}))
	defer server.Close()
	flags = append(flags, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir="+t.TempDir(), "--virtual-time-budget=10000", "--dump-dom")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, browser, append(flags, server.URL)...)
	cmd.Stderr = &stderr
	cmd.WaitDelay = 10 * time.Second
	dom, err := cmd.Output()
	found := regexp.MustCompile(`(?s)<pre>(.*)</pre>`).FindSubmatch(dom)
	if found == nil {
		t.Fatalf("the probe did not finish: %v\n%s", err, &stderr)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &seen); err != nil {
		t.Fatal(err)
	}
	lock.Lock()
	defer lock.Unlock()
	return seen, slices.Compact(leaks)
}
