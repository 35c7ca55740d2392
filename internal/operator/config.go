package operator

import (
	"errors"
	"os"

	"github.com/go-logr/logr"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// envValuesError is set by the chart to a mistake in its values that the configuration does not show.
const envValuesError = "VALUES_ERROR"

// loadConfig never fails. While our rollout has not ended, Gardener neither reconciles nor deletes any Shoot that uses us,
// so a mistake must not keep the process from becoming ready.
func loadConfig(log logr.Logger, path string) *config.Operator {
	var (
		data   []byte
		loaded *config.Operator
		err    error
	)
	if path != "" {
		data, err = os.ReadFile(path)
	}
	if err == nil {
		loaded, err = config.DecodeOperator(data)
	}
	if mistake := os.Getenv(envValuesError); mistake != "" {
		err = errors.Join(err, errors.New(mistake))
	}
	if err == nil {
		metrics.ConfigurationValid.Set(1)
		return loaded
	}
	salvaged := config.SalvageOperator(data, err)
	log.Error(err, "The ControllerConfiguration is invalid. No node is repaired until it is corrected, and only its valid parts apply",
		"file", path, "target", salvaged.Conditions.Target, "checks", len(salvaged.Checks), "channels", len(salvaged.Notifications))
	return salvaged
}
