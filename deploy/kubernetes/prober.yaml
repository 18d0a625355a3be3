# One replica, since a prober is one identity. It gets none of the servers' secrets.
apiVersion: apps/v1
kind: Deployment
metadata: { name: prober, labels: { app.kubernetes.io/component: prober } }
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector: { matchLabels: { app: prober } }
  template:
    metadata: { labels: { app: prober } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: midwatch
          image: midwatch
          args: [prober]
          envFrom: [{ secretRef: { name: midwatch-prober } }]
          resources: { requests: { cpu: 50m, memory: 96Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
