package checker_test

import (
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// The checker needs no cluster. This judges a control plane that has nothing but a broken kube-apiserver.
func ExampleHealthChecker() {
	s := &snapshot.Snapshot{Shoot: &gardencorev1beta1.Shoot{}, Seed: &gardencorev1beta1.Seed{}}
	s.Shoot.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: "Reconcile", State: "Succeeded"}
	s.Deployments.Value = []*appsv1.Deployment{{
		ObjectMeta: metav1.ObjectMeta{Name: "kube-apiserver", Labels: map[string]string{"gardener.cloud/role": "controlplane"}},
		Status:     appsv1.DeploymentStatus{Conditions: []appsv1.DeploymentCondition{{Type: "Available", Status: "False"}}},
	}}
	defaults, err := config.DecodeOperator(nil)
	if err != nil {
		panic(err)
	}

	health := checker.New(s, config.NewResolver(defaults).Resolve(s), deadline.New(time.Now()))
	verdicts := health.Check()
	verdict := verdicts[slices.IndexFunc(verdicts, func(v checker.Verdict) bool { return v.Type == "ControlPlaneHealthy" })]
	for _, finding := range verdict.Findings {
		fmt.Println(finding.Message)
	}
	condition := health.Condition(verdict)
	fmt.Println(condition.Type, condition.Status, condition.Reason)

	// Output:
	// Etcd "etcd-events" is missing.
	// Etcd "etcd-main" is missing.
	// Deployment "gardener-resource-manager" is missing.
	// Deployment "kube-controller-manager" is missing.
	// Deployment "kube-apiserver" is unhealthy: Available=False: no replica is ready.
	// ControlPlaneHealthy False EtcdMissing
}
