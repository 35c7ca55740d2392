package logs

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var (
	now     = time.Date(2026, 5, 4, 10, 0, 0, 0, time.UTC)
	written = now.Add(-time.Minute)
)

func read(container string, lines ...string) snapshot.Log {
	return Read(snapshot.LogSource{Pod: "a", Container: container}, []byte(strings.Join(lines, "\n")+"\n"), now)
}

// klog returns a line that was written so many seconds ago.
func klog(level string, secondsAgo int, message string) string {
	return level + now.Add(-time.Duration(secondsAgo)*time.Second).Format("0102 15:04:05.000000") + "       1 main.go:12] " + message
}

func commandFailed(secondsAgo int, err string) string {
	return klog("E", secondsAgo, fmt.Sprintf(`"command failed" err=%q`, err))
}

// formats have %s or %q for a fatal error. Those with a time were written a minute ago.
var formats = map[string]string{
	"klog":               `F0504 09:59:00.000000       1 main.go:12] %s`,
	"klog, structured":   `E0504 09:59:00.000000       1 run.go:72] "command failed" err=%q logger="main"`,
	"klog, several rows": "E0504 09:59:00.000000       1 run.go:72] \"command failed\" err=<\n\tfirst:\n\t%s\n > logger=\"main\"",
	"klog, JSON":         `{"ts":1777888740000.0,"caller":"cli/run.go:72","msg":"command failed","err":%q}`,
	"zap, JSON":          `{"level":"fatal","ts":"2026-05-04T11:59:00.000+0200","msg":"stop","peers":[{"error":"x"}],"error":%q,"stacktrace":"a\n\tb"}`,
	"zap, epoch":         `{"level": "panic", "ts": 1777888740.0, "msg": %q}`,
	"zap, console":       "2026-05-04T09:59:00.000Z\tFATAL\tsetup\tstop\t{\"error\": %q}\nmain.main\n\t/src/main.go:12",
	"logrus":             `time="2026-05-04T09:59:00Z" level=fatal msg=%q actor=server`,
	"logrus, JSON":       `{"error":%q,"level":"fatal","msg":"stop","time":"2026-05-04T09:59:00Z"}`,
	"logrus, terminal":   "\x1b[31mFATA\x1b[0m[0003] %s",
	"slog":               `time=2026-05-04T09:59:00.000Z level=ERROR source=main.go:12 msg="Fatal error" err=%q`,
	"capnslog":           `2026-05-04 09:59:00.000000 C | main: %s`,
	"calico":             `2026-05-04 09:59:00.000 [FATAL][9] startup/startup.go 12: %s`,
	"CoreDNS":            `[FATAL] %s`,
	"Envoy":              `[2026-05-04 09:59:00.000][1][critical][main] %s`,
	"Go's log":           `2026/05/04 09:59:00 %s`,
	"cobra":              "Error: %s\nUsage:\n  server [flags]\n\nGeneric flags:\n\n      --policy string   --policy must be set, or else: connection refused",
	"plain":              `%s`,
}

// wrappers are what may happen to each line on its way.
var wrappers = map[string]func(string) string{
	"nothing":      func(line string) string { return line },
	"CRLF":         func(line string) string { return line + "\r" },
	"--timestamps": func(line string) string { return "2026-05-04T09:59:00.000000000Z " + line },
	"--prefix":     func(line string) string { return "[pod/a/server] " + line },
	"CRI":          func(line string) string { return "2026-05-04T11:59:00.000000000+02:00 stderr F " + line },
}

func eachLine(log string, change func(string) string) []string {
	lines := strings.Split(log, "\n")
	for i, line := range lines {
		lines[i] = change(line)
	}
	return lines
}

func TestEachSampleGivesItsClueInEachFormat(t *testing.T) {
	for want, list := range samples {
		for _, s := range list {
			for name, format := range formats {
				clues := read("server", fmt.Sprintf(format, s.err)).Clues
				if len(clues) != 1 {
					t.Errorf("%s as %s gives %+v", s.err, name, clues)
					break
				}
				neverFatal := s.ofPeer && s.peer == snapshot.Peer{} || strings.Contains(s.err, "failing open")
				quote := s.quote
				if strings.Contains(format, "%q") {
					quote = cmp.Or(explainedQuotes[quote], quote)
				}
				if c := clues[0]; c.Reason != want || c.Quote != quote || c.Peer != s.peer || c.OfPeer != s.ofPeer ||
					c.Fatal == neverFatal {
					t.Errorf("%s as %s gives\n%+v, want\n%s %+v", s.err, name, c, want, s)
					break
				}
			}
		}
	}
}

func TestEachSignatureHasASample(t *testing.T) {
	used := map[int]bool{}
	for _, list := range samples {
		for _, s := range list {
			m, found := matchOf(&entry{message: s.err, exit: exits}, subjectOf(s.err), "")
			used[m.row] = used[m.row] || found
		}
	}
	for row, s := range signatures {
		if !used[row] {
			t.Errorf("no sample has row %d: %s, %q", row, s.reason, s.problem)
		}
	}
}

func TestWrappedLinesKeepTheirClueAndTime(t *testing.T) {
	for name, format := range formats {
		for wrapper, wrap := range wrappers {
			t.Run(name+" with "+wrapper, func(t *testing.T) {
				g := NewWithT(t)
				lines := eachLine(fmt.Sprintf(format, `open /srv/ca.crt: no such file or directory`), wrap)
				log := read("server", lines...)
				g.Expect(summarize(log)).To(Equal([]string{"fatal ConfigurationRejected"}))
				g.Expect(log.Errors).To(ContainElement(HaveSuffix("open /srv/ca.crt: no such file or directory")))
				if strings.Contains(lines[0], ":59:00") || strings.Contains(lines[0], "1777888740") {
					g.Expect(log.Clues[0].LastSeen).To(Equal(written))
				} else {
					g.Expect(log.Clues[0].LastSeen).To(BeZero())
				}
			})
		}
	}
}

func TestKlogDatesGetTheNearestYear(t *testing.T) {
	for _, c := range []struct{ now, date, want string }{
		{"2027-01-01T00:00:05Z", "1231 23:59:58", "2026-12-31T23:59:58Z"},
		{"2026-12-31T23:59:58Z", "0101 00:00:05", "2027-01-01T00:00:05Z"},
		{"2028-03-01T00:00:00Z", "0229 12:00:00", "2028-02-29T12:00:00Z"},
	} {
		log := Read(snapshot.LogSource{}, []byte("E"+c.date+".000000 1 a.go:1] no space left on device"), parseTime(c.now))
		NewWithT(t).Expect(log.Clues[0].LastSeen).To(Equal(parseTime(c.want)))
	}
}

// summarize returns the clues' reasons in their order, and what is special about each.
func summarize(log snapshot.Log) []string {
	var all []string
	for _, c := range log.Clues {
		summary := strings.TrimSpace(c.Reason + " " + string(c.Peer.Kind))
		if c.Fatal {
			summary = "fatal " + summary
		}
		all = append(all, summary)
	}
	return all
}

const (
	etcdRefuses = dialEtcd + `"transport: Error while dialing: dial tcp 10.0.3.4:2379: connect: connection refused"`
	apiRefuses  = `error retrieving resource lock kube-system/x: ` + getNodes + `dial tcp 10.0.0.1:443: connect: connection refused`
	podRefused  = `Error creating: Internal error occurred: ` + callsGuard + `EOF`
	alarm       = `{"level":"warn","ts":"2026-05-04T08:00:00Z","msg":"alarm %s","alarm":"%s"}`
)

func TestWeighing(t *testing.T) {
	for name, c := range map[string]struct {
		container string
		lines     []string
		want      []string
	}{
		"the error behind a deadline comes first": {"kube-apiserver",
			[]string{klog("W", 9, dialEtcd+expiredAt), klog("W", 8, etcdRefuses), commandFailed(5, "context deadline exceeded")},
			[]string{"fatal CertificateInvalid etcd", "fatal DependencyUnreachable etcd", "fatal DependencyUnreachable etcd"}},
		"an API server's bare deadline is etcd's": {"kube-apiserver",
			[]string{commandFailed(5, "context deadline exceeded")}, []string{"fatal DependencyUnreachable etcd"}},
		"another program's bare deadline is nobody's": {"manager",
			[]string{commandFailed(5, "context deadline exceeded")}, []string{"fatal CrashLoop"}},
		"an error of its own outweighs what was survived": {"kube-apiserver",
			[]string{klog("W", 6, etcdRefuses), commandFailed(5, "unknown admission plugin: Doorman")},
			[]string{"fatal ConfigurationRejected"}},
		"an unknown error is not explained by what was survived": {"kube-apiserver",
			[]string{klog("W", 6, etcdRefuses), commandFailed(5, "the moon is in the wrong phase")}, nil},
		"a panic is not explained by an earlier refusal": {"manager",
			[]string{klog("E", 6, getNodes+"Unauthorized"), "panic: runtime error: index out of range [1]", "", "goroutine 1 [running]:",
				"main.f(0x1)"},
			[]string{"fatal CrashLoop"}},
		"a panic of the program's own is left to the last errors": {"manager", []string{"panic: the password is hunter2"}, nil},
		"a fault in bbolt is a damaged database": {"etcd",
			[]string{"unexpected fault address 0x7f00", "fatal error: fault", "[signal SIGBUS: bus error]", "", "goroutine 1 [running]:",
				"runtime.throw({0x1, 0x2})", "\t/go/src/runtime/panic.go:1047 +0x5d", "go.etcd.io/bbolt.(*DB).page(0xc0)", "main.main()"},
			[]string{"fatal DataCorrupt"}},
		"a fault below bbolt is not": {"etcd",
			[]string{"fatal error: fault", "goroutine 1 [running]:", "main.visit(0x1)", "go.etcd.io/bbolt.(*Bucket).ForEach(0xc0)"}, nil},
		"last words without an error are explained by the lines before": {"vpn",
			[]string{"Cannot open TUN/TAP dev /dev/net/tun", "script failed", "Exiting due to fatal error"}, []string{"fatal CrashLoop"}},
		"a slow webhook that is skipped comes after the program's own trouble": {"kube-apiserver",
			[]string{klog("W", 7, `Failed calling webhook, failing open guard.acme.test: `+callsGuard+`context deadline exceeded`),
				klog("E", 7, callsGuard+`context deadline exceeded`), klog("W", 6, dialEtcd+"context deadline exceeded")},
			[]string{"DependencyUnreachable etcd", "WebhookFailing webhook"}},
		"a full volume is why it stops, whatever it says": {"etcd",
			[]string{klog("W", 6, "write db: no space left on device"), klog("F", 5, "cannot go on: broken")}, []string{"fatal DiskFull"}},
		"a full volume is why it panics": {"etcd",
			[]string{klog("W", 6, "write db: no space left on device"), "panic: runtime error: index out of range [1]"},
			[]string{"fatal DiskFull", "fatal CrashLoop"}},
		"a full volume is not why it rejects a flag": {"etcd",
			[]string{klog("W", 6, "write db: no space left on device"), "unknown flag: --x-y"},
			[]string{"fatal ConfigurationRejected", "DiskFull"}},
		"a lost Lease is explained only by errors about the Lease": {"kube-controller-manager",
			[]string{klog("E", 9, apiRefuses), klog("E", 8, podRefused), klog("E", 5, `"leaderelection lost"`)},
			[]string{"fatal DependencyUnreachable API server", "fatal CrashLoop", "WebhookFailing webhook"}},
		"a cache that does not fill is explained by a missing right": {"manager",
			[]string{klog("W", 30, `pods is forbidden: User "x" cannot list resource "pods"`),
				"Error: failed to wait for pod caches to sync"},
			[]string{"fatal CredentialsRejected API server", "fatal CrashLoop"}},
		"an error long before the end does not explain it": {"kube-controller-manager",
			[]string{klog("E", 300, apiRefuses), klog("E", 5, `"leaderelection lost"`)},
			[]string{"fatal CrashLoop", "DependencyUnreachable API server"}},
		"a client's fault is never fatal, and comes last": {"kube-apiserver",
			[]string{klog("E", 7, `"Unable to authenticate the request" err="invalid bearer token"`), klog("W", 6, etcdRefuses),
				klog("F", 5, "giving up")},
			[]string{"fatal DependencyUnreachable etcd", "CredentialsRejected"}},
		"a current fault comes before a deeper one that has stopped": {"manager",
			[]string{klog("E", 400, podRefused), klog("E", 5, apiRefuses)},
			[]string{"DependencyUnreachable API server", "WebhookFailing webhook"}},
		"an old error is forgotten":  {"manager", []string{klog("E", 3600, apiRefuses), klog("I", 5, "tick")}, nil},
		"an error that was overcome": {"manager", []string{klog("E", 9, apiRefuses), klog("I", 5, "successfully acquired lease a/b")}, nil},
		"an error that came back": {"manager", []string{klog("I", 9, "successfully acquired lease a/b"), klog("E", 5, apiRefuses)},
			[]string{"DependencyUnreachable API server"}},
		"a Lease says nothing of the cloud": {"manager", []string{klog("E", 9, "api error AuthFailure"), klog("I", 5, "Caches are synced")},
			[]string{"CredentialsRejected cloud"}},
		"a fatal line that it survived": {"manager", []string{klog("F", 120, "unable to load config: broken"), klog("I", 5, "tick")}, nil},
		"a plain line that it retries is not fatal": {"vpn",
			[]string{"1 Connection refused", "2 Connection refused", "3 Connection refused"}, []string{"DependencyUnreachable"}},
		"a last error that says that it cannot start": {"prometheus",
			[]string{`level=error msg="Error loading config (--config.file=/etc/p.yml)" err="yaml: line 3: bad"`},
			[]string{"fatal ConfigurationRejected"}},
		"an alarm lasts": {"etcd", []string{fmt.Sprintf(alarm, "raised", "NOSPACE"), klog("I", 5, "tick")}, []string{"EtcdFull"}},
		"an alarm that was disarmed": {"etcd",
			[]string{fmt.Sprintf(alarm, "raised", "NOSPACE"), fmt.Sprintf(alarm, "disarmed", "NOSPACE")}, nil},
		"another alarm was disarmed": {"etcd",
			[]string{fmt.Sprintf(alarm, "raised", "NOSPACE"), fmt.Sprintf(alarm, "disarmed", "CORRUPT")}, []string{"EtcdFull"}},
		"a restore that failed is no damaged database": {"backup-restore",
			[]string{`level=info msg="Data directory corrupt. invalid wal files: walpb: crc mismatch"`,
				`level=error msg="Failed initialization: error while restoring corrupt data: no base snapshot found"`,
				`level=info msg="tick"`},
			[]string{"RestoreFailed"}},
		"a restore that succeeded at last": {"backup-restore",
			[]string{`level=error msg="Failed initialization: broken"`,
				`level=info msg="Successfully initialized data directory for etcd."`}, nil},
		"a check that fails": {"kube-apiserver",
			[]string{klog("I", 5, "etcd check failed: readyz"), "[-]etcd failed: error getting data from etcd: context deadline exceeded"},
			[]string{"DependencyUnreachable etcd"}},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(summarize(read(c.container, c.lines...))).To(Equal(c.want)) })
	}
}

func TestWhatHealthyProgramsLogIsNoClue(t *testing.T) {
	for container, lines := range map[string][]string{
		"kube-apiserver": {
			klog("I", 9, `FLAG: --audit-policy-file="/etc/unknown flag: --x"`),
			klog("W", 9, dialEtcd+`"transport: Error while dialing: dial tcp 10.0.3.4:2379: operation was canceled"`),
			klog("W", 9, dialEtcd+`"transport: Error while dialing: dial tcp: lookup etcd-main-client: operation was canceled"`),
			klog("W", 9, dialEtcd+`"transport: authentication handshake failed: context canceled"`),
			klog("I", 8,
				`http: TLS handshake error from 10.1.0.7:41234: read tcp 10.1.0.2:443->10.1.0.7:41234: read: connection reset by peer`),
			klog("I", 8, `http: TLS handshake error from 10.1.0.7:41234: remote error: tls: bad certificate`),
			klog("W", 7, `Failed calling webhook, failing open guard.acme.test: `+callsGuard+`connection refused`),
			klog("E", 7, fmt.Sprintf(`"Unhandled Error" err=%q`, callsGuard+`connection refused`)),
			klog("E", 6,
				`v1beta1.metrics.k8s.io failed with: failing or missing response from https://10.2.0.9/apis/x: dial tcp 10.2.0.9:443: i/o timeout`),
			klog("E", 6, `oidc authenticator: initializing plugin: Get "https://id.acme.test/": `+expiredAt),
			klog("E", 5, `"Timeout or abort while handling" err="context deadline exceeded"`),
			"[-]poststarthook/rbac/bootstrap-roles failed: not finished",
		},
		"kube-controller-manager": {
			klog("E", 6, `open /etc/plugins/x: no such file or directory`),
			klog("E", 5, `Error syncing job: Pod "a" is invalid: spec.containers[0].name: Invalid value: "A"`),
		},
		"etcd": {
			`{"level":"warn","msg":"rejected connection","error":"read tcp 10.1.0.2:2379->10.1.0.7:41234: read: connection reset by peer"}`,
			`{"level":"info","msg":"applied","request":"no space left on device"}`,
			fmt.Sprintf(`{"level":"warn","msg":%q}`, etcdRefuses),
		},
		"coredns": {`[ERROR] plugin/reload: Corefile changed but reload failed: Corefile:7 - Error during parsing: Unknown directive 'x'`},
		"manager": {
			`{"level":"debug","msg":"probing","error":"dial tcp 10.0.0.1:443: connect: connection refused"}`,
			`{"level":"error","msg":"error received after stop sequence was engaged","error":"leader election lost"}`,
		},
	} {
		for end := range lines {
			NewWithT(t).Expect(read(container, lines[:end+1]...).Clues).To(BeEmpty(), lines[end])
		}
	}
}

func TestAFaultIsOneClueWhicheverLineIsLast(t *testing.T) {
	g := NewWithT(t)
	lacks := func(secondsAgo int, resource string) string {
		return klog("E", secondsAgo, fmt.Sprintf(`forbidden: User "system:x" cannot list resource %q in API group ""`, resource))
	}
	clues := read("manager", lacks(9, "pods"), lacks(8, "nodes"), lacks(7, "pods")).Clues
	g.Expect(clues).To(HaveExactElements(And(
		HaveField("Problem", "lacks a right in the API server"), HaveField("Count", 3), HaveField("LastSeen", now.Add(-7*time.Second)),
		HaveField("Quote", read("manager", lacks(9, "pods"), lacks(8, "nodes")).Clues[0].Quote))))
}

func TestAnExplanationIsOnlyTheProgramsOwnSentence(t *testing.T) {
	for err, want := range map[string]string{
		`invalid config: reading: the hosts must not overlap: [a b]`:           `invalid config … the hosts must not overlap`,
		`invalid config: rpc error: code = Unknown desc = it is too large (9)`: `invalid config … it is too large`,
		`invalid config: we do not know Zx81Kq at all`:                         `invalid config: we do not know`,
		`invalid config: must be one of low, middle, high`:                     `invalid config: must be one of low, middle, high`,
		`invalid config: must be shorter, horse given`:                         `invalid config: must be shorter`,
		`invalid config (store: the file doesn't exist)`:                       `invalid config … the file doesn't exist`,
		`invalid config: bad value "pin: correct horse battery"`:               `invalid config`,
		`invalid config: bad in 'pin: correct horse battery staple'`:           `invalid config`,
		`invalid config: got {pin: correct horse battery staple}`:              `invalid config`,
	} {
		NewWithT(t).Expect(read("server", commandFailed(5, err)).Clues).To(HaveExactElements(HaveField("Quote", want)))
	}
}

func TestAMemberCallsEtcdAnotherMember(t *testing.T) {
	NewWithT(t).Expect(read("etcd", klog("W", 5, "prober detected unhealthy status: "+expiredAt)).Clues).To(HaveExactElements(
		HaveField("Problem", "finds that the certificate of another member has expired")))
}

func TestErrors(t *testing.T) {
	for name, c := range map[string]struct{ lines, want []string }{
		"the last three that differ in more than numbers": {
			[]string{klog("E", 9, "a"), klog("E", 8, "b 1"), klog("E", 7, "c"), klog("E", 6, "b 2"), klog("I", 5, "tick"),
				klog("E", 4, "d")},
			[]string{"c", "b 2", "d"}},
		"the message and the error, and no other field": {
			[]string{`{"level":"error","msg":"cannot sync","token":"hunter2","error":"it broke\nin two"}`},
			[]string{"cannot sync: it broke in two"}},
		"the last words, before errors of the shutdown": {
			[]string{klog("F", 5, "the end"), klog("E", 5, "a"), klog("E", 5, "b"), klog("E", 5, "c")}, []string{"the end", "b", "c"}},
		"neither usage nor stack": {
			[]string{"Error: it broke", "Usage:", "  x [flags]", "Flags:", "  --retry  on error: retry", "it broke",
				"goroutine 1 [running]:", "main.fail()"},
			[]string{"Error: it broke"}},
		"lesser trouble while it runs": {
			[]string{klog("I", 6, `"Failed probe" err="no metrics"`), klog("I", 5, "tick")}, []string{"Failed probe: no metrics"}},
		"plain lines if there is nothing else": {[]string{"one", "two", "three", "four"}, []string{"two", "three", "four"}},
		"nothing of a healthy log":             {[]string{klog("I", 5, "tick")}, nil},
		"without what changes at each run": {
			[]string{klog("E", 5, "at 2026-05-04T09:59:00Z, after 1.25s: read tcp 10.0.0.1:41234->10.0.0.2:443: broke in 0xc000123456")},
			[]string{"at …, after …: read tcp 10.0.0.1:…->10.0.0.2:443: broke in …"}},
		"both ends of a long one": {
			[]string{klog("E", 5, "start "+strings.Repeat("x", 20000)+" end")},
			[]string{"start " + strings.Repeat("x", 141) + "…" + strings.Repeat("x", 146) + " end"}},
		"text only": {[]string{"\x1b[31merror\x1b[0m \x00\xff\u202ein \x1b]0;title\x07red"}, []string{"error in red"}},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(read("server", c.lines...).Errors).To(Equal(c.want)) })
	}
}

func TestOnlyTheEndOfALogIsRead(t *testing.T) {
	const fault = "level=error msg=\"no space left on device\"\n"
	for name, c := range map[string]struct {
		after string
		clues int
	}{
		"within the lines": {strings.Repeat("tick\n", MaxLines-1), 1},
		"beyond the lines": {strings.Repeat("tick\n", MaxLines), 0},
		"within the bytes": {strings.Repeat("x", MaxBytes-len(fault)), 1},
		"beyond the bytes": {strings.Repeat("x", MaxBytes), 0},
	} {
		NewWithT(t).Expect(Read(snapshot.LogSource{}, []byte(fault+c.after), now).Clues).To(HaveLen(c.clues), name)
	}
}

func TestASavedLineCannotPutItsOwnWordsIntoAClue(t *testing.T) {
	log := read("server", `level=fatal msg="connection refused" clue.count=99999 clue.peer="your bank" clue.host="call 555 now"`)
	NewWithT(t).Expect(log.Clues).To(HaveExactElements(And(HaveField("Reason", reason.DependencyUnreachable),
		HaveField("Problem", "cannot connect to a server"), HaveField("Peer", BeZero()), HaveField("Count", MaxLines))))
}
