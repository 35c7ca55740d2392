package install

import (
	"context"
	"fmt"
	"maps"
	"net/http/httptest"
	"os/exec"
	"testing"
	"time"

	seedauthorizer "github.com/gardener/gardener/pkg/admissioncontroller/webhook/auth/seed"
	shootauthorizer "github.com/gardener/gardener/pkg/admissioncontroller/webhook/auth/shoot"
	resourcemanagerv1alpha1 "github.com/gardener/gardener/pkg/apis/config/resourcemanager/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/controller/tokenrequestor"
	"github.com/gardener/gardener/pkg/gardenlet/controller/controllerinstallation/controllerinstallation"
	resourcemanagerclient "github.com/gardener/gardener/pkg/resourcemanager/client"
	"github.com/gardener/gardener/pkg/resourcemanager/controller/managedresource"
	"github.com/gardener/gardener/pkg/resourcemanager/predicate"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/pkg/utils/graph"
	authorizerwebhook "github.com/gardener/gardener/pkg/webhook/authorizer"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authorization/union"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlcluster "sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/config"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

const (
	registration = "shoot-care"
	installation = "shoot-care-q4m9z"
	namespace    = "extension-" + installation
)

const webhookConfig = `
apiVersion: v1
kind: Config
clusters: [{name: authorizer, cluster: {server: "http://%s"}}]
users: [{name: garden}]
contexts: [{name: webhook, context: {cluster: authorizer, user: garden}}]
current-context: webhook
`

// gardener is a landscape with the parts of Gardener that install an extension and limit it. All are the real ones, but
// for gardener-controller-manager, which would create and delete the ControllerInstallation.
type gardener struct {
	*landscape.Landscape
	// test is the one that the landscape and its pods last for.
	test                   *testing.T
	dir                    string
	gardenAudit, seedAudit auditLog
	installer              *controllerinstallation.Reconciler
}

func startGardener(t *testing.T) *gardener {
	g, ctx := newGomega(t), t.Context()
	l := &gardener{test: t, dir: t.TempDir()}
	// It serves only once the garden is up. Until then there is only the administrator, about whom it is not asked.
	authorizer := httptest.NewUnstartedServer(nil)
	t.Cleanup(authorizer.Close)
	options := landscape.Options{NotInstalled: true}
	l.seedAudit, options.SeedFlags = newAuditLog(g, l.dir, "seed")
	l.gardenAudit, options.GardenFlags = newAuditLog(g, l.dir, "garden")
	options.GardenFlags = append(options.GardenFlags, "--authorization-mode=RBAC,Webhook", "--authorization-webhook-version=v1",
		"--authorization-webhook-config-file="+writeFile(g, l.dir, "webhook.yaml", fmt.Sprintf(webhookConfig, authorizer.Listener.Addr())))
	l.Landscape = must(landscape.Start(ctx, options))(g)
	t.Cleanup(func() { g.Expect(l.Stop()).To(Succeed()) })

	authorizer.Config.Handler = l.authorizers(ctx, g)
	authorizer.Start()
	l.startResourceManager(ctx, g)
	l.installer = &controllerinstallation.Reconciler{
		GardenClient: l.Garden.Client, GardenConfig: l.Garden.Config, SeedClientSet: clientSet(g, l.Seed), Clock: clock.RealClock{},
		Identity: &gardencorev1beta1.Gardener{Version: "v1.155.2"}, GardenClusterIdentity: "landscape", GardenNamespace: v1beta1constants.GardenNamespace,
	}

	// gardenlet brings these when it sets up a seed.
	g.Expect(l.Seed.Client.Create(ctx, &schedulingv1.PriorityClass{ObjectMeta: named("", v1beta1constants.PriorityClassNameSeedSystem900)})).To(Succeed())
	seed := &gardencorev1beta1.Seed{ObjectMeta: named("", landscape.SeedName)}
	patch := client.MergeFrom(seed.DeepCopy())
	seed.Status.ClusterIdentity = new(landscape.SeedName)
	g.Expect(l.Garden.Client.Status().Patch(ctx, seed, patch)).To(Succeed())
	return l
}

func clientSet(g Gomega, c *cluster.Cluster) kubernetes.Interface {
	return must(kubernetes.NewWithConfig(kubernetes.WithRESTConfig(c.Config), kubernetes.WithDisabledCachedClient(),
		kubernetes.WithClientOptions(client.Options{Scheme: cluster.Scheme})))(g)
}

func inBackground(ctx context.Context, start func(context.Context) error) {
	go func() {
		if err := start(ctx); err != nil {
			logf.Log.Error(err, "Stopped")
		}
	}()
}

// authorizers are the one for seeds, and the one for self-hosted shoots.
func (l *gardener) authorizers(ctx context.Context, g Gomega) *authorizerwebhook.Handler {
	log := logf.Log.WithName("authorizer")
	informers := must(cache.New(l.Garden.Config, cache.Options{Scheme: cluster.Scheme}))(g)
	ofSeeds, ofShoots := graph.New(log, l.Garden.Client, false), graph.New(log, l.Garden.Client, true)
	g.Expect(ofSeeds.Setup(ctx, informers)).To(Succeed())
	g.Expect(ofShoots.Setup(ctx, informers)).To(Succeed())
	inBackground(ctx, informers.Start)
	g.Expect(informers.WaitForCacheSync(ctx)).To(BeTrue())
	selectors := authorizerwebhook.NewWithSelectorsChecker(ctx, log, clientSet(g, l.Garden), clock.RealClock{})
	g.Expect(selectors.IsPossible()).To(BeTrue(), "the authorizer would let any list through")
	forSeeds := seedauthorizer.NewAuthorizer(log, ofSeeds, selectors)
	return &authorizerwebhook.Handler{Logger: log, Authorizer: must(union.New(
		union.NamedAuthorizer{AuthorizerName: "seed", Authorizer: forSeeds},
		union.NamedAuthorizer{AuthorizerName: "shoot", Authorizer: shootauthorizer.NewAuthorizer(log, l.Garden.Client, ofShoots, selectors, forSeeds)},
	))(g)}
}

// startResourceManager runs the seed's own gardener-resource-manager.
func (l *gardener) startResourceManager(ctx context.Context, g Gomega) {
	mgr := must(manager.New(l.Seed.Config, manager.Options{
		Scheme:     resourcemanagerclient.SourceScheme,
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{v1beta1constants.GardenNamespace: {}}},
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	}))(g)
	resources := &managedresource.Reconciler{
		TargetClient: must(client.New(l.Seed.Config, client.Options{Scheme: resourcemanagerclient.TargetScheme}))(g),
		Config: resourcemanagerv1alpha1.ManagedResourceControllerConfig{
			SyncPeriod: &metav1.Duration{Duration: time.Hour}, ManagedByLabelValue: new(resourcesv1alpha1.GardenerManager),
		},
		ClassFilter: predicate.NewClassFilter(v1beta1constants.SeedResourceManagerClass), RequeueAfterOnDeletionPending: new(500 * time.Millisecond),
	}
	target := must(ctrlcluster.New(l.Seed.Config, func(o *ctrlcluster.Options) { o.Scheme = resourcemanagerclient.TargetScheme }))(g)
	g.Expect(resources.AddToManager(mgr, mgr, target)).To(Succeed())
	inBackground(ctx, mgr.Start)
}

// apply applies the generated registration with Kustomize patches, as docs/install.md says to.
func (l *gardener) apply(t *testing.T, patches ...string) {
	g, dir := newGomega(t), t.TempDir()
	writeFile(g, dir, "controller-registration.yaml", readFile(g, root+"example/controller-registration.yaml"))
	kustomization := "resources: [controller-registration.yaml]\npatches:\n"
	for i, patch := range patches {
		writeFile(g, dir, fmt.Sprint(i, ".yaml"), patch)
		kustomization += fmt.Sprintf("- path: %d.yaml\n", i)
	}
	writeFile(g, dir, "kustomization.yaml", kustomization)
	must(run(t, "kubectl", "--kubeconfig", l.Garden.Kubeconfig, "apply", "--server-side", "-k", dir))(g)
}

func (l *gardener) createInstallation(ctx context.Context, g Gomega) {
	registered := &gardencorev1beta1.ControllerRegistration{ObjectMeta: named("", registration)}
	g.Expect(refresh(ctx, l.Garden, registered)()).To(Succeed())
	g.Expect(l.Garden.Client.Create(ctx, &gardencorev1beta1.ControllerInstallation{
		ObjectMeta: metav1.ObjectMeta{Name: installation, Annotations: maps.Clone(registered.Annotations)},
		Spec: gardencorev1beta1.ControllerInstallationSpec{
			RegistrationRef: corev1.ObjectReference{Name: registration},
			DeploymentRef:   &corev1.ObjectReference{Name: registered.Spec.Deployment.DeploymentRefs[0].Name},
			SeedRef:         &corev1.ObjectReference{Name: landscape.SeedName},
		},
	})).To(Succeed())
}

func (l *gardener) reconcileInstallation(ctx context.Context) error {
	_, err := l.installer.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKey{Name: installation}})
	return err
}

// install has gardenlet render the chart and request the garden token, and waits until all is applied.
func (l *gardener) install(ctx context.Context, g Gomega) {
	g.Expect(l.reconcileInstallation(ctx)).To(Succeed())
	tokens := &tokenrequestor.Reconciler{
		SourceClient: l.Seed.Client, TargetClient: l.Garden.Client, Clock: clock.RealClock{}, JitterFunc: wait.Jitter,
		Classes: []string{resourcesv1alpha1.ResourceManagerClassGarden},
	}
	must(tokens.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(gardenerutils.NewGardenAccessSecret("extension", namespace).Secret)}))(g)
	g.Eventually(func(g Gomega) {
		resource := &resourcesv1alpha1.ManagedResource{ObjectMeta: named(v1beta1constants.GardenNamespace, installation)}
		g.Expect(refresh(ctx, l.Seed, resource)()).To(Succeed())
		g.Expect(resource.Status.Conditions).To(haveCondition(resourcesv1alpha1.ResourcesApplied, gardencorev1beta1.ConditionTrue))
		g.Expect(resource.Status.ObservedGeneration).To(Equal(resource.Generation))
	}).Should(Succeed())
}

// startDeleting lets the seed finish deleting a namespace, and a Deployment in the foreground.
func (l *gardener) startDeleting(g Gomega) {
	must(l.Processes.Start("seed-kube-controller-manager", exec.Command(must(repo.Tool("kube-controller-manager"))(g),
		"--kubeconfig="+l.Seed.Kubeconfig, "--controllers=namespace-controller,garbage-collector-controller", "--leader-elect=false", "--secure-port=0",
		"--feature-gates=WatchListClient=false")))(g)
}

func haveCondition(kind gardencorev1beta1.ConditionType, status gardencorev1beta1.ConditionStatus) OmegaMatcher {
	return ContainElement(And(HaveField("Type", kind), HaveField("Status", status)))
}
