package causes_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	scheduler    = "kube-scheduler"
	rejectedFlag = "Error: unknown flag: --colour\n"
	fullDisk     = "Error: write /var/run/cache: no space left on device\n"
)

// crash has the scheduler exit with that log until the test ends.
func crash(t *testing.T, log string) {
	pods.SetLog(web.Namespace, scheduler, log)
	pods.SetCrashing(web.Namespace, scheduler, true)
	t.Cleanup(func() {
		pods.SetCrashing(web.Namespace, scheduler, false)
		pods.SetLog(web.Namespace, scheduler, "")
	})
}

func (s scene) health() (*v1alpha1.ShootHealth, error) { return s.shoot.Health(s.ctx) }

// expectCause waits for the one cause in the ShootHealth, and returns it.
func (s scene) expectCause(reason string, message OmegaMatcher) (cause v1alpha1.Cause) {
	s.Eventually(s.health).Should(HaveField("Status.Causes", And(HaveLen(1),
		ContainElement(And(HaveField("Reason", reason), HaveField("Pending", false), HaveField("Message", message)), &cause))))
	return cause
}

// reconfigure restarts the operator with another configuration, until the test ends.
func (s scene) reconfigure(t *testing.T, config string) {
	restart := func(config string) {
		operator.Options.Config = config
		s.Expect(operator.Restart(s.ctx)).To(Succeed())
	}
	restart(config)
	t.Cleanup(func() { restart(configuration) })
}

// receive starts a receiver for the channels whose Secret is "receiver", and returns how to read all that it was sent.
func (s scene) receive(t *testing.T) func() string {
	receiver := notifytest.NewReceiver(t)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: landscape.OperatorNamespace, Name: "receiver"}}
	secret.StringData = map[string]string{"url": receiver.URL, "signingKey": "c2lnbmluZy1rZXktZm9yLXRlc3Rz"}
	s.Expect(seed.Create(s.ctx, secret)).To(Succeed())
	t.Cleanup(func() { s.Expect(seed.Delete(s.ctx, secret)).To(Succeed()) })
	return func() (bodies string) {
		for _, request := range receiver.Accepted() {
			bodies += string(request.Body)
		}
		return bodies
	}
}

func TestALogIsReadOnceForEachRestartAndNamesTheCause(t *testing.T) {
	s := begin(t)
	crash(t, rejectedFlag+strings.Repeat("      --flag string   cobra prints the usage after the error\n", 300))
	s.expectOnly("ConfigurationRejected "+scheduler, "flag", controlPlane)
	s.Expect(s.expectCause("ConfigurationRejected", ContainSubstring("unknown flag: --colour")).Next).To(ContainSubstring("--previous"))

	requests := func() int { return pods.LogRequests(web.Namespace, scheduler) }
	before := requests()
	// The evidence is read again every 3 s.
	s.Consistently(requests).Within(4 * time.Second).Should(Equal(before))
	pods.SetLog(web.Namespace, scheduler, fullDisk)
	s.expectOnly("DiskFull "+scheduler, "space", controlPlane)
	s.Expect(requests()).To(Equal(before + 1))
}

func TestAnyLogStaysText(t *testing.T) {
	s := begin(t)
	huge := strings.Repeat(strings.Repeat("x", 16<<10)+"\n", 600)
	crash(t, huge+rejectedFlag)
	s.expectCause("ConfigurationRejected", ContainSubstring("unknown flag: --colour"))

	pods.SetLog(web.Namespace, scheduler, "\x00\xff\xfe\x80\x1f\x8b\nError: \x1b[31mred\x1b[0m \x1b]0;title\x07 \x00\xff \u202eback\rwards\n")
	s.Eventually(s.health).Should(HaveField("Status.Causes", ConsistOf(HaveField("Evidence", ContainElement(ContainSubstring("red"))))))
	cause := s.expectCause("CrashLoop", ContainSubstring("code 1"))
	s.Expect(strings.ContainsFunc(strings.Join(cause.Evidence, ""), func(r rune) bool { return !unicode.IsPrint(r) })).To(BeFalse(), "%q", cause.Evidence)

	// The last run's log stands in until the new one has failed three times.
	pods.SetEndlessLog(web.Namespace, scheduler, strings.Repeat("y", 1<<16)+"\n")
	s.expectCause("CrashLoop", ContainSubstring("Its logs could not be read: a log's last 50 lines are larger than the limit of 1 MiB"))
}

func TestForbiddenLogsAreNamedToTheOperatorOnly(t *testing.T) {
	s := begin(t)
	s.Expect(forbid(s.ctx, "pods/log")).To(Succeed())
	defer func() { s.Expect(forbid(s.ctx)).To(Succeed()) }()
	crash(t, rejectedFlag)
	const saysSo = "Its logs could not be read: pods/log is forbidden."
	s.expectCause("CrashLoop", HaveSuffix(saysSo))
	s.expectOnly("CrashLoop "+scheduler, "code 1", controlPlane)
	s.Expect(json.Marshal(s.onShoot(s))).NotTo(ContainSubstring("forbidden"))
	s.Expect(s.checkDump(s.dump(t))).To(ConsistOf(HaveField("Message", HaveSuffix(saysSo))))

	s.Expect(forbid(s.ctx)).To(Succeed())
	s.expectOnly("ConfigurationRejected "+scheduler, "flag", controlPlane)
}

func TestLogsThatAreSwitchedOffAreNeitherReadNorMissed(t *testing.T) {
	const off = "causes: {readLogs: false}\n"
	s, file := begin(t), filepath.Join(t.TempDir(), "config.yaml")
	s.Expect(os.WriteFile(file, []byte("apiVersion: "+v1alpha1.SchemeGroupVersion.String()+"\nkind: ControllerConfiguration\n"+off), 0o600)).To(Succeed())
	s.reconfigure(t, configuration+off)
	before := pods.LogRequests(web.Namespace, scheduler)
	crash(t, rejectedFlag)
	s.expectCause("CrashLoop", Not(ContainSubstring("could not be read")))
	s.Expect(s.checkDump(s.dump(t, "--config", file))).To(ConsistOf(HaveField("Reason", "CrashLoop")))
	s.Expect(pods.LogRequests(web.Namespace, scheduler)).To(Equal(before))
}

// dump runs shootcare dump with the operator's rights, and returns the directory.
func (s scene) dump(t *testing.T, flags ...string) string {
	kubeconfig, err := web.API.WriteKubeconfig(web.Proxy.Address, web.API.Config.BearerToken)
	s.Expect(err).NotTo(HaveOccurred())
	directory := filepath.Join(t.TempDir(), "dump")
	shootcare(append([]string{
		"dump", "-n", web.Namespace, "--to", directory,
		"--kubeconfig", seedKubeconfig, "--garden-kubeconfig", land.Garden.Kubeconfig, "--shoot-kubeconfig", kubeconfig,
	}, flags...)...)
	return directory
}

func (s scene) checkDump(directory string) []v1alpha1.Cause {
	saved := &v1alpha1.ShootHealth{}
	s.Expect(json.Unmarshal(shootcare("check", "--dump", directory, "-o", "json"), saved)).To(Succeed())
	return saved.Status.Causes
}

func TestNothingOfALogReachesAnOwnerAndOnlyWhatIsCapturedLeavesTheShootHealth(t *testing.T) {
	// Every line has the private mark. Only a signature captures the other.
	const private, captured = "marked-private", "marked-captured"
	const noise = "I0302 11:59:58.000001       1 flags.go:64] FLAG: --token=\"" + private + "\"\n" +
		`{"level":"error","msg":"` + private + `","error":"` + private + `"}` + "\n" +
		`time="2026-03-02T11:59:58Z" level=fatal msg="` + private + `"` + "\n" +
		"E0302 11:59:58.000002       1 run.go:72] \"command failed\" err=\"" + private + "\"\n"
	s := begin(t)
	received := s.receive(t)
	// The earlier tests' faults would be part of the same incident, which has room for few causes.
	history := &v1alpha1.ShootHistory{ObjectMeta: metav1.ObjectMeta{Namespace: web.Namespace, Name: v1alpha1.ShootHealthName}}
	operator.Kill()
	s.Expect(client.IgnoreNotFound(seed.Delete(s.ctx, history))).To(Succeed())
	s.reconfigure(t, configuration+`notifications: [{name: owners, type: event}, {name: hook, type: webhook, secretName: receiver, groupWait: 0s},
  {name: chat, type: slack, secretName: receiver, groupWait: 0s}]`)

	read := func(from client.Client, list client.ObjectList, namespace string) func() string {
		return func() string {
			s.Expect(from.List(s.ctx, list, client.InNamespace(namespace))).To(Succeed())
			encoded, err := json.Marshal(list)
			s.Expect(err).NotTo(HaveOccurred())
			return string(encoded)
		}
	}
	encoded := func(get func() (client.Object, error)) func() string {
		return func() string {
			object, err := get()
			s.Expect(err).NotTo(HaveOccurred())
			text, err := json.Marshal(object)
			s.Expect(err).NotTo(HaveOccurred())
			return string(text)
		}
	}
	forOwners := map[string]func() string{
		"the Shoot":           encoded(func() (client.Object, error) { return web.Get(s.ctx) }),
		"the Extension":       encoded(func() (client.Object, error) { return web.Extension(s.ctx) }),
		"the garden's Events": read(land.Garden.Client, &corev1.EventList{}, ""),
		"the owner's report":  read(web.API.Client, &corev1.ConfigMapList{}, report.Namespace),
	}
	forOperators := map[string]func() string{
		"the history":  read(seed, &v1alpha1.ShootHistoryList{}, web.Namespace),
		"the channels": received,
		"a dump": func() (files string) {
			s.Expect(filepath.WalkDir(s.dump(t), func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				content, err := os.ReadFile(path)
				files += string(content)
				return err
			})).To(Succeed())
			return files
		},
	}

	for _, run := range []struct{ log, reason, forOperators string }{
		{noise, "CrashLoop", "CrashLoop"},
		{noise + "Error: " + private + ": unknown flag: --" + captured + " " + private + "\n", "ConfigurationRejected", captured},
	} {
		crash(t, run.log)
		s.Eventually(s.health).Should(HaveField("Status.Causes", ConsistOf(
			And(HaveField("Reason", run.reason), HaveField("Evidence", ContainElement(ContainSubstring(private)))))))
		for place, text := range forOwners {
			s.Eventually(text).Should(ContainSubstring(run.reason), place)
			s.Expect(text()).NotTo(ContainSubstring("marked-"), place)
		}
		for place, text := range forOperators {
			s.Eventually(text).Should(ContainSubstring(run.forOperators), place)
			s.Expect(text()).NotTo(ContainSubstring(private), place)
		}
		s.Expect(read(web.API.Client, &corev1.EventList{}, "")() + read(seed, &corev1.EventList{}, "")()).NotTo(ContainSubstring("marked-"))
		s.Expect(read(seed, &corev1.ConfigMapList{}, "")()+operator.Log()).NotTo(ContainSubstring(private), "the delivery state and our own log")
		s.Expect(s.checkDump(s.dump(t))).To(ConsistOf(HaveField("Reason", run.reason)))
	}
}
