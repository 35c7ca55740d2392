package notify

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

const (
	outcomeDelivered  = "delivered"
	outcomeFailed     = "failed"
	outcomeDropped    = "dropped"
	outcomeRefused    = "refused"
	outcomeSummarized = "summarized"
)

var (
	deliveries = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "shootcare_notification_deliveries_total",
		Help: "Messages delivered, attempts failed, changes dropped, mail recipients refused, and changes summarized.",
	}, []string{"channel", "outcome"})
	pending = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "shootcare_notifications_pending",
		Help: "Changes that a channel has yet to deliver.",
	}, []string{"channel"})
)

// initMetrics creates the channel's series, so that an alert sees their first increase.
func initMetrics(channel string) {
	pending.WithLabelValues(channel).Set(0)
	for _, outcome := range []string{outcomeDelivered, outcomeFailed, outcomeDropped, outcomeRefused, outcomeSummarized} {
		deliveries.WithLabelValues(channel, outcome)
	}
}
