# Stateless servers on a PostgreSQL of yours. They speak plain HTTP, for an Ingress to add TLS.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gemmwatch-server
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: gemmwatch-server }
  template:
    metadata:
      labels: { app.kubernetes.io/name: gemmwatch-server }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          image: gemmwatch-server
          args: [--database, $(DATABASE_URL), --log-format, json]
          # DATABASE_URL, PGPASSWORD and GEMMWATCH_ADMIN_TOKEN.
          envFrom:
            - secretRef: { name: gemmwatch-server }
          ports:
            - { name: http, containerPort: 8080 }
          # /healthz fails while the database is away, which restarting the server would not mend.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          livenessProbe:
            tcpSocket: { port: http }
          # It goes on serving until the Service has stopped sending it requests.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: gemmwatch
spec:
  selector: { app.kubernetes.io/name: gemmwatch-server }
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gemmwatch-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: gemmwatch-server }
