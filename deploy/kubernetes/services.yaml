# What differs between the services. every-service.yaml has the rest.
# The gateway and ingest are ready whenever they listen: they take triggers and pings while the broker is away.
apiVersion: apps/v1
kind: Deployment
metadata: { name: gateway, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: gateway } }
  template:
    metadata: { labels: { app: gateway } }
    spec:
      containers:
        - name: midwatch
          args: [serve, gateway]
          readinessProbe: { tcpSocket: { port: http } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: ingest, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: ingest } }
  template:
    metadata: { labels: { app: ingest } }
    spec:
      containers:
        - name: midwatch
          args: [serve, ingest]
          readinessProbe: { tcpSocket: { port: http } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: relay, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: relay } }
  template:
    metadata: { labels: { app: relay } }
    spec:
      containers:
        - name: midwatch
          args: [serve, relay]
          readinessProbe: { httpGet: { path: /health, port: http }, timeoutSeconds: 5 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: scheduler, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: scheduler } }
  template:
    metadata: { labels: { app: scheduler } }
    spec:
      containers:
        - name: midwatch
          args: [serve, scheduler]
          readinessProbe: { httpGet: { path: /health, port: http }, timeoutSeconds: 5 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: executor, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: executor } }
  template:
    metadata: { labels: { app: executor } }
    spec:
      # Longer than drain_timeout, so that runs under way can finish.
      terminationGracePeriodSeconds: 90
      containers:
        - name: midwatch
          args: [serve, executor]
          readinessProbe: { httpGet: { path: /health, port: http }, timeoutSeconds: 5 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: checker, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: checker } }
  template:
    metadata: { labels: { app: checker } }
    spec:
      containers:
        - name: midwatch
          args: [serve, checker]
          readinessProbe: { httpGet: { path: /health, port: http }, timeoutSeconds: 5 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: projector, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: projector } }
  template:
    metadata: { labels: { app: projector } }
    spec:
      containers:
        - name: midwatch
          args: [serve, projector]
          readinessProbe: { httpGet: { path: /health, port: http }, timeoutSeconds: 5 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: alerter, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: alerter } }
  template:
    metadata: { labels: { app: alerter } }
    spec:
      containers:
        - name: midwatch
          args: [serve, alerter]
          readinessProbe: { httpGet: { path: /health, port: http }, timeoutSeconds: 5 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: digest, labels: { app.kubernetes.io/component: service } }
spec:
  selector: { matchLabels: { app: digest } }
  template:
    metadata: { labels: { app: digest } }
    spec:
      containers:
        - name: midwatch
          args: [serve, digest]
          readinessProbe: { httpGet: { path: /health, port: http }, timeoutSeconds: 5 }
