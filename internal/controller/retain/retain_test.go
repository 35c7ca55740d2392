package retain_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const namespace = "shoot--demo--web"

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// seed lets a test choose what the cache has seen, which a real API server does not.
type seed struct {
	*WithT
	client.Client
	ctx    context.Context
	copier retain.Copier
	reads  int
}

func newSeed(t *testing.T) *seed {
	s := &seed{WithT: NewWithT(t), ctx: t.Context()}
	s.Client = fake.NewClientBuilder().WithScheme(observe.Scheme).WithInterceptorFuncs(interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
			object.SetUID(uuid.NewUUID())
			return c.Create(ctx, object, options...)
		},
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
			s.reads++
			return c.Get(ctx, key, into, options...)
		},
	}).Build()
	return s
}

func (s *seed) create(requests ...string) *v1alpha1.ShootHealth {
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.ShootHealthName}, Spec: v1alpha1.ShootHealthSpec{PauseRequests: requests}}
	s.Expect(s.Create(s.ctx, health)).To(Succeed())
	return health
}

func (s *seed) sync(cached *v1alpha1.ShootHealth) bool {
	restored, err := s.copier.Sync(s.ctx, s.Client, namespace, cached)
	s.Expect(err).NotTo(HaveOccurred())
	return restored
}

func (s *seed) requests() []string {
	health := &v1alpha1.ShootHealth{}
	s.Expect(s.Get(s.ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, health)).To(Succeed())
	return health.Spec.PauseRequests
}

func TestAShootHealthThatSomeoneCreatesAnewGetsThePausesBack(t *testing.T) {
	s := newSeed(t)
	first := s.create("old")
	s.Expect(s.sync(first)).To(BeFalse())
	s.Expect(s.Delete(s.ctx, first)).To(Succeed())
	s.copier = retain.Copier{}
	s.Expect(s.sync(s.create("new"))).To(BeTrue())
	s.Expect(s.requests()).To(ConsistOf("new", "old"))
}

func TestAPauseIsKeptEvenIfItsShootHealthIsGoneBeforeItWasCopied(t *testing.T) {
	s := newSeed(t)
	cached := s.create("brief")
	s.Expect(s.Delete(s.ctx, cached)).To(Succeed())
	s.Expect(s.sync(cached)).To(BeTrue())
	s.Expect(s.requests()).To(ConsistOf("brief"))
}

func TestACacheThatIsBehindBringsNoPauseBack(t *testing.T) {
	s := newSeed(t)
	health := s.create("ended")
	s.sync(health)
	health.Spec.PauseRequests = nil
	s.Expect(s.Update(s.ctx, health)).To(Succeed())
	s.Expect(s.sync(nil)).To(BeFalse())
	s.Expect(s.requests()).To(BeEmpty())
}

func TestNothingIsReadWhileThePausesStayTheSame(t *testing.T) {
	s := newSeed(t)
	health := s.create("lasting")
	s.sync(health)
	s.reads = 0
	s.sync(health)
	s.Expect(s.reads).To(BeZero())
}

func TestADamagedSecretPauses(t *testing.T) {
	s := newSeed(t)
	s.Expect(s.Create(s.ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: retain.SecretName}})).To(Succeed())
	s.Expect(s.sync(nil)).To(BeTrue())
	s.Expect(s.requests()).To(ConsistOf(ContainSubstring("damaged")))
}

func TestASecretWithAnOpenRepairCountsAsDamaged(t *testing.T) {
	for name, keepFirst := range map[string]bool{"when restoring": false, "when keeping": true} {
		t.Run(name, func(t *testing.T) {
			s := newSeed(t)
			s.Expect(s.Create(s.ctx, &corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: retain.SecretName},
				Data:       map[string][]byte{"state.json": []byte(`{"repairs":[{"metadata":{"name":"open"},"status":{"phase":"Running"}}]}`)},
			})).To(Succeed())
			if keepFirst {
				s.Expect(retain.Keep(s.ctx, s.Client, namespace, nil, nil, noon)).To(Succeed())
			}
			s.Expect(s.sync(nil)).To(BeTrue())
			s.Expect(s.requests()).To(ConsistOf(ContainSubstring("damaged")))
			restored := &v1alpha1.NodeRemediationList{}
			s.Expect(s.List(s.ctx, restored)).To(Succeed())
			s.Expect(restored.Items).To(BeEmpty())
		})
	}
}

func TestKeepingTwiceLosesNothingOfTheLastHour(t *testing.T) {
	s := newSeed(t)
	var repairs []*v1alpha1.NodeRemediation
	for _, minutes := range []int{1, 59, 61} {
		repairs = append(repairs, &v1alpha1.NodeRemediation{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("ended-", minutes)},
			Status:     v1alpha1.NodeRemediationStatus{Phase: v1alpha1.RepairSucceeded, CompletedAt: new(metav1.NewTime(noon.Add(-time.Duration(minutes) * time.Minute)))},
		})
	}
	health := s.create("incident")
	s.Expect(retain.Keep(s.ctx, s.Client, namespace, health, repairs, noon)).To(Succeed())
	s.Expect(s.Delete(s.ctx, health)).To(Succeed())
	s.Expect(retain.Keep(s.ctx, s.Client, namespace, nil, repairs[1:], noon)).To(Succeed())

	s.Expect(s.sync(nil)).To(BeTrue())
	restored := &v1alpha1.NodeRemediationList{}
	s.Expect(s.List(s.ctx, restored)).To(Succeed())
	s.Expect(restored.Items).To(ConsistOf(HaveField("Name", "ended-1"), HaveField("Name", "ended-59")))
	s.Expect(s.requests()).To(ConsistOf("incident"))
}

func (s *seed) secret() (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	if err := s.Get(s.ctx, client.ObjectKey{Namespace: namespace, Name: retain.SecretName}, secret); err != nil {
		return nil, err
	}
	return secret, nil
}

func TestADeletedSecretIsWrittenAgainAndAnIntactOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSeed(t)
		health := s.create("lasting")
		s.sync(health)
		first, err := s.secret()
		s.Expect(err).NotTo(HaveOccurred())
		s.reads = 0
		time.Sleep(time.Minute)
		s.sync(health)
		s.Expect(s.reads).To(Equal(1))
		s.Expect(s.secret()).To(Equal(first))

		s.Expect(s.Delete(s.ctx, first)).To(Succeed())
		time.Sleep(time.Minute)
		s.Expect(s.sync(health)).To(BeFalse())
		s.Expect(s.secret()).To(HaveField("Data", first.Data))
	})
}

func TestAShootWithoutPausesCostsNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSeed(t)
		health := s.create()
		s.sync(health)
		s.reads = 0
		time.Sleep(time.Hour)
		s.sync(health)
		s.Expect(s.reads).To(BeZero())
	})
}

func TestAPauseSurvivesTheDeletionOfBothItsCopies(t *testing.T) {
	s := newSeed(t)
	health := s.create("lasting")
	s.sync(health)
	secret, err := s.secret()
	s.Expect(errors.Join(err, s.Delete(s.ctx, secret), s.Delete(s.ctx, health))).To(Succeed())
	s.Expect(s.sync(nil)).To(BeTrue())
	s.Expect(s.requests()).To(ConsistOf("lasting"))
}

func TestASecretThatIsPutBackBringsNoPauseBack(t *testing.T) {
	for name, notice := range map[string]func(*seed, *v1alpha1.ShootHealth){
		"to a new leader": func(s *seed, health *v1alpha1.ShootHealth) {
			s.copier = retain.Copier{}
			s.Expect([]bool{s.sync(health), s.sync(health)}).To(HaveEach(BeFalse()))
		},
		"when the extension is switched off": func(s *seed, health *v1alpha1.ShootHealth) {
			s.Expect(retain.Keep(s.ctx, s.Client, namespace, health, nil, noon)).To(Succeed())
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSeed(t)
			earlier := s.create("resumed since")
			s.sync(earlier)
			s.Expect(s.Delete(s.ctx, earlier)).To(Succeed())
			health := s.create()
			health.Status.Conditions = []gardencorev1beta1.Condition{{Type: "API", Status: "True"}}
			s.Expect(s.Update(s.ctx, health)).To(Succeed())

			notice(s, health)
			s.Expect(s.requests()).To(BeEmpty())
			s.Expect(s.secret()).Error().To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		})
	}
}

func TestAMuteIsKeptUntilItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSeed(t)
		health, request := s.create(), "work [until "+time.Now().Add(time.Hour).Format(time.RFC3339)+"]"
		health.Annotations = map[string]string{v1alpha1.AnnotationMute: request}
		s.Expect(s.Update(s.ctx, health)).To(Succeed())
		s.Expect(s.sync(health)).To(BeFalse())

		s.Expect(s.Delete(s.ctx, health)).To(Succeed())
		s.Expect(s.sync(nil)).To(BeTrue())
		restored := &v1alpha1.ShootHealth{}
		s.Expect(s.Get(s.ctx, client.ObjectKeyFromObject(health), restored)).To(Succeed())
		s.Expect(restored.Annotations).To(Equal(map[string]string{v1alpha1.AnnotationMute: request}))
		s.Expect(restored.Spec.PauseRequests).To(BeEmpty())

		time.Sleep(time.Hour)
		s.Expect(s.sync(restored)).To(BeFalse())
		err := s.Get(s.ctx, client.ObjectKey{Namespace: namespace, Name: retain.SecretName}, &corev1.Secret{})
		s.Expect(err).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})
}
