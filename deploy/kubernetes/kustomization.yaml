# Midwatch against your own PostgreSQL and NATS. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: midwatch
resources: [services.yaml, network.yaml, prober.yaml]
patches:
  - path: every-service.yaml
    target: { kind: Deployment, labelSelector: app.kubernetes.io/component=service }
images:
  - { name: midwatch, newName: registry.example.org/midwatch, newTag: 0.1.0 }
