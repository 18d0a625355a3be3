apiVersion: v1
kind: Service
metadata: { name: gateway }
spec:
  selector: { app: gateway }
  ports: [{ name: http, port: 7433, targetPort: http }]
---
apiVersion: v1
kind: Service
metadata: { name: ingest }
spec:
  selector: { app: ingest }
  ports: [{ name: http, port: 7433, targetPort: http }]
---
# One address for both. Your controller must stream replies, and allow bodies of 8 MiB, or of an archive's size.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: midwatch }
spec:
  tls: [{ hosts: [midwatch.example.org], secretName: midwatch-tls }]
  rules:
    - host: midwatch.example.org
      http:
        paths:
          - { path: /ping/, pathType: Prefix, backend: { service: { name: ingest, port: { name: http } } } }
          - { path: /api/v1/prober/, pathType: Prefix, backend: { service: { name: ingest, port: { name: http } } } }
          - { path: /, pathType: Prefix, backend: { service: { name: gateway, port: { name: http } } } }
