# Merged into each Deployment of services.yaml.
apiVersion: apps/v1
kind: Deployment
metadata: { name: every-service }
spec:
  replicas: 2
  template:
    spec:
      automountServiceAccountToken: false
      # They would add variables such as MIDWATCH_PORT=tcp://…
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: midwatch
          image: midwatch
          envFrom: [{ secretRef: { name: midwatch } }]
          ports: [{ name: http, containerPort: 7433 }]
          # Not /health: that fails while a server is away, which a restart would not mend.
          startupProbe: { tcpSocket: { port: http }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { tcpSocket: { port: http }, periodSeconds: 30 }
          resources: { requests: { cpu: 50m, memory: 128Mi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
