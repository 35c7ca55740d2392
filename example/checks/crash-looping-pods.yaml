# A Pod fails while a container is in CrashLoopBackOff. Between two back-offs it runs for a moment, so a container with
# three restarts also counts for five minutes after its last crash; the check would flap otherwise.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks:
- name: crash-loops
  resources: {apiVersion: v1, kind: Pod} # Add a namespace or a selector in a large cluster.
  minCount: 0
  failed: >-
    (self.?status.?initContainerStatuses.orValue([]) + self.?status.?containerStatuses.orValue([])).exists(c,
      c.?state.?waiting.?reason.orValue('') == 'CrashLoopBackOff'
      || c.restartCount >= 3 && c.?lastState.?terminated.?finishedAt.optMap(t, now - timestamp(t) < duration('5m')).orValue(false))
  message: >-
    'restarting: ' + (self.?status.?initContainerStatuses.orValue([]) + self.?status.?containerStatuses.orValue([]))
      .filter(c, c.restartCount > 0).map(c, string(c.name)).join(', ')
