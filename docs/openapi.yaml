openapi: 3.1.0
info:
  title: Troupe
  version: "1"
  description: >-
    The API of a Troupe node. Its owner calls it on the node's socket. With `web` in the config, others call it on the
    listener, with a bearer token or the cookie of a session. Each operation names the right that it needs as
    x-permission. In a cluster, `?node=NAME` has a call answered by that node. That is not
    for events, for the owner's calls, or for a person who has only some repositories.
security: [{token: []}, {session: []}]
paths:
  /v1/runs:
    post:
      summary: Start runs. Only an admin may give run settings, and others give a trigger alone.
      x-permission: operate
      parameters:
        - {name: skipped, in: query, schema: {type: boolean}, description: Answer a rule for repositories with StartedRuns.}
      requestBody:
        content:
          application/json:
            schema:
              description: The manual lists the run settings.
              type: [object, array]
              additionalProperties: true
              items: {type: object, additionalProperties: true}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {oneOf: [{$ref: "#/components/schemas/Run"}, {type: array, items: {$ref: "#/components/schemas/Run"}}, {$ref: "#/components/schemas/StartedRuns"}]}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: List runs, newest first.
      x-permission: view
      parameters:
        - {name: state, in: query, schema: {type: string}, description: "A state, or open for all that have not ended."}
        - {name: repository, in: query, schema: {type: string}}
        - {name: trigger, in: query, schema: {type: string}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: search, in: query, schema: {type: string}, description: "Each word must occur in the id, title, flow, command, rule, place, driver, state, reason or message."}
        - {name: roots, in: query, schema: {type: boolean}, description: "Leave out children, checks, passes and repairs."}
        - {name: limit, in: query, schema: {type: integer}, description: "50 by default, and at most 100000."}
        - {name: before, in: query, schema: {type: string}, description: The last id of the previous page.}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Show a run with its report, family and timeline.
      x-permission: view-run
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/RunDetails"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/log:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Read about 1 MiB of the raw output of an attempt.
      x-permission: view-run
      parameters:
        - {name: attempt, in: query, required: true, schema: {type: integer}}
        - {name: stream, in: query, required: true, schema: {type: string, enum: [stdout, stderr]}}
        - {name: offset, in: query, required: true, schema: {type: integer}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/LogPiece"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/transcript:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Read the steps of an attempt in words.
      x-permission: view-run
      parameters:
        - {name: attempt, in: query, schema: {type: integer}, description: By default the last.}
        - {name: offset, in: query, schema: {type: integer}}
        - {name: tail, in: query, schema: {type: boolean}, description: Read only the last steps.}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Transcript"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/files:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: List the files that a run has changed, also while it is at work.
      x-permission: view-run
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangedFiles"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/diff:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Read the patches of some of those files, in the same order.
      x-permission: view-run
      parameters:
        - {name: after, in: query, schema: {type: string}, description: "The page starts behind this cursor, whose file need not exist any more."}
        - {name: limit, in: query, schema: {type: integer}, description: "50 by default, and at most 500. Large patches make a page shorter."}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Diff"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/cancel:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Stop a run, or a root with its family.
      x-permission: operate-run
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/retry:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Queue a run again.
      x-permission: operate-run
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/continue:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Go on with a run, or answer its question. Only an admin may raise its limits.
      x-permission: operate-run
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                task: {type: string}
                usd: {type: number}
                turns: {type: integer}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/say:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Send a message to an agent that is at work.
      x-permission: operate-run
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string}
      responses:
        "202":
          description: Accepted
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/collect:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: End a manual run.
      x-permission: operate-run
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                status: {type: string, enum: [completed, failed, cancelled]}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/RunDetails"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/apply:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Apply or publish changes that were kept back.
      x-permission: operate-run
      responses:
        "202":
          description: Accepted
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/undo:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Take applied changes back.
      x-permission: operate-run
      responses:
        "202":
          description: Accepted
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{id}/dismiss:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Take a run out of the inbox.
      x-permission: operate-run
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/inbox:
    get:
      summary: List what needs a person. Only an admin is shown execs.
      x-permission: view
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Inbox"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/events:
    get:
      summary: Follow changes as server-sent events. The first event says that everything has changed. The node ends a stream when the rights of its caller have to be checked again, and a client then opens another.
      x-permission: view
      responses:
        "200":
          description: OK
          content: {text/event-stream: {schema: {$ref: "#/components/schemas/Change"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/repositories:
    get:
      summary: List the hosted repositories that the node knows.
      x-permission: view
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/triggers:
    get:
      summary: List the rules.
      x-permission: view
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Trigger"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/results:
    get:
      summary: Tell what became of the pull requests of each rule, and what they cost.
      x-permission: view
      parameters:
        - {name: days, in: query, schema: {type: integer}, description: "30 by default, today included."}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/TriggerResults"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/costs:
    get:
      summary: Sum up what was spent on models. A day on which nothing was spent is left out.
      x-permission: view
      parameters:
        - {name: by, in: query, schema: {type: string, enum: [day, trigger, flow, model, repository]}}
        - {name: days, in: query, schema: {type: integer}, description: "30 by default, today included."}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/CostGroup"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/budgets:
    get:
      summary: Compare the spending of this day, week and month with any budget.
      x-permission: view-node
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Budget"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/deliveries:
    get:
      summary: List the events of forges, newest first.
      x-permission: view
      parameters:
        - {name: decision, in: query, schema: {type: string, enum: [pending, fired, ignored, stopped]}}
        - {name: repository, in: query, schema: {type: string}}
        - {name: trigger, in: query, schema: {type: string}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: limit, in: query, schema: {type: integer}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/deliveries/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Show one delivery.
      x-permission: view-node
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/pause:
    post:
      summary: Start no more attempts.
      x-permission: admin
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/resume:
    post:
      summary: Lift the pauses of a rule. Without a trigger, end the pause of the node, which only an admin may do.
      x-permission: operate
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                trigger: {type: string}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {oneOf: [{$ref: "#/components/schemas/Status"}, {$ref: "#/components/schemas/Resumed"}]}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/prune:
    post:
      summary: Delete up to 200 families that have ended.
      x-permission: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [runs, endedBefore]
              properties:
                runs: {type: array, items: {type: string}}
                endedBefore: {type: string, format: date-time}
                includeKept: {type: boolean}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Pruned"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dispatch:
    post:
      summary: Start a flow under the limits for agents.
      x-permission: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [folder, flow, task]
              properties:
                folder: {type: string}
                flow: {type: string}
                task: {type: string}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/reviews:
    post:
      summary: Review changes that exist already.
      x-permission: admin
      requestBody:
        content:
          application/json:
            schema:
              description: The manual lists the run settings.
              type: object
              additionalProperties: true
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/capabilities:
    get:
      summary: Tell what the node can do.
      x-permission: view-node
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Capabilities"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/execs:
    post:
      summary: Ask for one command to be run.
      x-permission: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [argv]
              properties:
                argv: {type: array, items: {type: string}}
                id: {type: string}
                timeout: {type: string}
                node: {type: string}
                run: {type: string}
                attempt: {type: integer}
      responses:
        "202":
          description: Accepted
          content: {application/json: {schema: {$ref: "#/components/schemas/Exec"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: List execs.
      x-permission: admin
      parameters:
        - {name: status, in: query, schema: {type: string}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Exec"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/execs/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Show an exec.
      x-permission: admin
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Exec"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/execs/{id}/result:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Wait for the result of an exec.
      x-permission: admin
      parameters:
        - {name: waitMs, in: query, schema: {type: integer}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/ExecResult"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/execs/{id}/resolve:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Approve or deny an exec.
      x-permission: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [decision]
              properties:
                decision: {type: string, enum: [allow-once, deny]}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Exec"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/execs/{id}/cancel:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      summary: Cancel an exec.
      x-permission: admin
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Exec"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/node:
    get:
      summary: Name the node that answers.
      x-permission: view-node
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/NodeInfo"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/status:
    get:
      summary: Count the runs, and tell what was spent today.
      x-permission: view-node
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/defaults:
    get:
      summary: Tell what a bare task would run with.
      x-permission: view-node
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Defaults"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/nodes:
    get:
      summary: List the nodes of the cluster, or the only one.
      x-permission: view-node
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Node"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/nodes/{name}/drain:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    post:
      summary: Let a node take no more work.
      x-permission: admin
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Draining"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/nodes/{name}/undrain:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    post:
      summary: Let a node take work again.
      x-permission: admin
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Draining"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/nodes/{name}/remove:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    post:
      summary: Shut a lost or drained node out, and end the work that waits for it.
      x-permission: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [name, ended]
                properties:
                  name: {type: string}
                  ended: {type: array, items: {type: string}, description: The roots of the families that were ended.}
        default: {$ref: "#/components/responses/Error"}
  /v1/metrics:
    get:
      summary: Give the metrics in the text format of Prometheus.
      x-permission: view-node
      responses:
        "200":
          description: OK
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/reload:
    post:
      summary: Read the config again.
      x-permission: admin
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Reloaded"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/yield:
    post:
      summary: End a node that was started on demand.
      x-permission: owner
      responses:
        "202":
          description: Accepted
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/actors:
    get:
      summary: List the actors of a node.
      x-permission: view-node
      parameters:
        - {name: node, in: query, schema: {type: string}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Actor"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/actors/{name}/kill:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    post:
      summary: Crash an actor.
      x-permission: admin
      parameters:
        - {name: node, in: query, schema: {type: string}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Killed"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/actors/{name}/trace:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    get:
      summary: Turn tracing on for 5 seconds, and read what it has seen.
      x-permission: admin
      parameters:
        - {name: node, in: query, schema: {type: string}}
        - {name: after, in: query, schema: {type: integer}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Trace"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tokens:
    get:
      summary: List the tokens.
      x-permission: admin
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Token"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Create a token.
      x-permission: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name, role]
              properties:
                name: {type: string}
                role: {$ref: "#/components/schemas/Role"}
                expires: {type: string, description: "A duration, which is 90d by default."}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tokens/{name}/revoke:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    post:
      summary: Revoke a token.
      x-permission: admin
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/web/link:
    post:
      summary: Make a link that signs an admin in once.
      x-permission: owner
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/SignInLink"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/web/local:
    post:
      summary: Serve the page on loopback for as long as this connection stays open, and make such a link.
      x-permission: owner
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [site]
              properties:
                site: {type: string, description: Sessions hold only where this is the same.}
                port: {type: integer}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/SignInLink"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/session:
    get:
      summary: Tell who is signed in. Only the listener has the calls for sessions.
      x-permission: anyone
      security: []
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Sign in with the code of a link, which follows the number sign in /login#CODE.
      x-permission: anyone
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/session/end:
    post:
      summary: Sign out.
      x-permission: anyone
      security: []
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session:
      type: apiKey
      in: cookie
      name: __Host-troupe
      description: On loopback the cookie is named troupe-PORT. A POST must also have the page's own Origin header.
  responses:
    Error:
      description: The request was refused, or failed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/ErrorDetail"}
    ErrorDetail:
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
    RunState:
      type: string
      enum: [queued, held, running, manual_required, completed, failed, refused, timed_out, cancelled, unknown_exit, skipped]
    RunAction:
      type: string
      enum: [cancel, continue, answer, say, retry, apply, undo, collect, dismiss]
      description: "An action is a POST to the run's path of that name, except that an answer is the task of a POST to continue."
    Role:
      type: string
      enum: [viewer, operator, admin]
    Usage:
      type: object
      required: [turns, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, costUsd, estimated]
      properties:
        turns: {type: integer}
        inputTokens: {type: integer}
        outputTokens: {type: integer}
        cacheReadTokens: {type: integer}
        cacheWriteTokens: {type: integer}
        costUsd: {type: [number, "null"], description: An unknown cost is null and never zero.}
        estimated: {type: boolean}
    Attempt:
      type: object
      required: [number, state, reason, message, exitCode, signal, node, dir, pid, keeperPid, startedAt, endedAt, usage]
      properties:
        number: {type: integer}
        state: {$ref: "#/components/schemas/RunState"}
        reason: {type: [string, "null"]}
        message: {type: [string, "null"]}
        exitCode: {type: [integer, "null"]}
        signal: {type: [integer, "null"]}
        node: {type: string}
        dir: {type: string}
        pid: {type: [integer, "null"]}
        keeperPid: {type: [integer, "null"]}
        startedAt: {type: string, format: date-time}
        endedAt: {type: [string, "null"], format: date-time}
        usage: {$ref: "#/components/schemas/Usage"}
    Changes:
      type: object
      required: [state, files, withheld, conflicts, hidden, unlisted, otherBranches, branch, pullRequest, fate, draft, message]
      properties:
        state: {type: string, enum: [pending, applied, published, kept, continued, none]}
        files: {type: array, items: {type: string}}
        withheld: {type: array, items: {type: string}}
        conflicts: {type: array, items: {type: string}}
        hidden: {type: array, items: {type: string}}
        unlisted:
          description: "Each of those four lists has at most 1,000 paths. These are the numbers of paths that they leave out."
          type: object
          required: [files, withheld, conflicts, hidden]
          properties:
            files: {type: integer}
            withheld: {type: integer}
            conflicts: {type: integer}
            hidden: {type: integer}
        otherBranches: {type: array, items: {type: string}}
        branch: {type: [string, "null"]}
        pullRequest: {type: [string, "null"], description: This is the address of the pull request.}
        fate: {type: [string, "null"], enum: [open, merged, closed, null]}
        draft: {type: boolean}
        message: {type: [string, "null"]}
    HostRefusal:
      type: object
      required: [host, cause]
      properties:
        host: {type: string}
        cause: {type: string}
    Network:
      type: object
      required: [public, hosts, privateHosts]
      properties:
        public: {type: boolean}
        hosts: {type: array, items: {type: string}}
        privateHosts: {type: array, items: {type: string}}
    Setup:
      type: object
      required: [state, rerun, command, message, log, dropped, hosts, hostRefusals]
      properties:
        state: {type: string, enum: [building, built, cached, failed]}
        rerun: {type: [string, "null"], enum: [building, built, cached, failed, null]}
        command: {type: string}
        message: {type: [string, "null"]}
        log: {type: [string, "null"]}
        dropped: {type: array, items: {type: string}}
        hosts: {type: array, items: {type: string}}
        hostRefusals: {type: array, items: {$ref: "#/components/schemas/HostRefusal"}}
    Checks:
      description: The check ran on the base, on the base with the new tests alone, and on the result.
      type: object
      required: [base, testsOnly, result]
      properties:
        base: {type: [string, "null"], enum: [passed, failed, null]}
        testsOnly: {type: [string, "null"], enum: [passed, failed, null]}
        result: {type: [string, "null"], enum: [passed, failed, null]}
    Checked:
      type: object
      required: [command, hasTests, hasOtherFiles, deletedTests, checkFiles, repairs]
      properties:
        command: {type: string}
        hasTests: {type: boolean}
        hasOtherFiles: {type: boolean}
        deletedTests: {type: array, items: {type: string}}
        checkFiles: {type: array, items: {type: string}}
        repairs: {type: array, items: {type: string}}
    ReviewOutcome:
      type: object
      required: [prompt, passing, blockers, faults, passes]
      properties:
        prompt: {type: string}
        passing: {type: boolean}
        blockers: {type: array, items: {type: string}}
        faults: {type: array, items: {type: string}}
        passes: {type: array, items: {type: string}}
    Repair:
      type: object
      required: [run, outcomes]
      properties:
        run: {type: string}
        outcomes: {type: array, items: {$ref: "#/components/schemas/ReviewOutcome"}}
    Loop:
      type: object
      required: [state, message, gate, outcomes, repairs, unmatched]
      properties:
        state: {type: string, enum: [running, passed, findings, blocked, no-match, incomplete]}
        message: {type: [string, "null"]}
        gate: {type: boolean}
        outcomes: {type: array, items: {$ref: "#/components/schemas/ReviewOutcome"}}
        repairs: {type: array, items: {$ref: "#/components/schemas/Repair"}}
        unmatched: {type: array, items: {type: string}}
    ChainRefusal:
      type: object
      required: [file, reason, message]
      properties:
        file: {type: string}
        reason: {type: string}
        message: {type: string}
    Run:
      type: object
      required: [id, key, title, trigger, kind, driver, model, flow, command, folder, state, reason, message, exitCode,
        signal, node, scheduledFor, createdAt, startedAt, retryAt, heldUntil, endedAt, waiting, usage, attempts,
        refusedHosts, hostRefusals, network, changes, setup, checks, checked, source, role, root, parent, depth, prompt,
        children, refusals, loop, familyUsage, continues, continuedBy, awaitsAnswer]
      properties:
        id: {type: string}
        key: {type: [string, "null"]}
        title: {type: string, description: "This is the title of the issue or pull request, or else the first line of the task. It may be empty."}
        trigger: {type: [string, "null"]}
        kind: {type: string, description: "This is the forge's name, or local."}
        driver: {type: string}
        model: {type: [string, "null"]}
        flow: {type: [string, "null"]}
        command: {type: [string, "null"]}
        folder: {type: [string, "null"]}
        repository: {type: string}
        issue: {type: integer}
        pullRequest: {type: integer}
        state: {$ref: "#/components/schemas/RunState"}
        reason: {type: [string, "null"]}
        message: {type: [string, "null"], description: "While awaitsAnswer is true, this is the question."}
        exitCode: {type: [integer, "null"]}
        signal: {type: [integer, "null"]}
        node: {type: [string, "null"]}
        scheduledFor: {type: [string, "null"], format: date-time}
        createdAt: {type: string, format: date-time}
        startedAt: {type: [string, "null"], format: date-time}
        retryAt: {type: [string, "null"], format: date-time}
        heldUntil: {type: [string, "null"], format: date-time}
        endedAt: {type: [string, "null"], format: date-time}
        waiting: {type: [string, "null"]}
        usage: {$ref: "#/components/schemas/Usage"}
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
        refusedHosts: {type: array, items: {type: string}}
        hostRefusals: {type: array, items: {$ref: "#/components/schemas/HostRefusal"}}
        network: {oneOf: [{$ref: "#/components/schemas/Network"}, {type: "null"}]}
        changes: {$ref: "#/components/schemas/Changes"}
        setup: {oneOf: [{$ref: "#/components/schemas/Setup"}, {type: "null"}]}
        checks: {oneOf: [{$ref: "#/components/schemas/Checks"}, {type: "null"}]}
        checked: {oneOf: [{$ref: "#/components/schemas/Checked"}, {type: "null"}]}
        source: {type: string, enum: [manual, cron, forge, dispatch, chain, loop, webhook]}
        role: {type: string, enum: [root, child, pass, repair, check]}
        root: {type: string}
        parent: {type: [string, "null"]}
        depth: {type: integer}
        prompt: {type: [string, "null"]}
        children: {type: array, items: {type: string}}
        refusals: {type: array, items: {$ref: "#/components/schemas/ChainRefusal"}}
        loop: {oneOf: [{$ref: "#/components/schemas/Loop"}, {type: "null"}]}
        familyUsage: {oneOf: [{$ref: "#/components/schemas/Usage"}, {type: "null"}]}
        continues: {type: [string, "null"]}
        continuedBy: {type: [string, "null"]}
        awaitsAnswer: {type: boolean}
        replayed: {type: boolean, description: Only the answer to a request that starts runs has this.}
    TimelineEvent:
      type: object
      required: [at, event, attempt, state, reason, message, by, who]
      properties:
        at: {type: string, format: date-time}
        event: {type: string}
        attempt: {type: [integer, "null"]}
        state: {oneOf: [{$ref: "#/components/schemas/RunState"}, {type: "null"}]}
        reason: {type: [string, "null"]}
        message: {type: [string, "null"]}
        by: {type: [string, "null"]}
        who: {type: [string, "null"], description: This person or token asked for it.}
    CostMark:
      type: object
      required: [at, costUsd]
      properties:
        at: {type: string, format: date-time}
        costUsd: {type: number, description: The run and its family had spent this much by then.}
    RunDetails:
      allOf: [{$ref: "#/components/schemas/Run"}]
      type: object
      required: [task, subjectUrl, report, proof, actions, spending, members, behind, timeline]
      properties:
        task: {type: string}
        subjectUrl: {type: [string, "null"], description: This is the address of the issue or pull request.}
        report: {type: [string, "null"]}
        proof: {type: [string, "null"], description: This sentence says what the checks show.}
        actions: {type: array, items: {$ref: "#/components/schemas/RunAction"}, description: The caller may take these now.}
        spending: {type: array, items: {$ref: "#/components/schemas/CostMark"}}
        members: {type: array, items: {$ref: "#/components/schemas/Run"}}
        behind: {type: [string, "null"]}
        timeline: {type: array, items: {$ref: "#/components/schemas/TimelineEvent"}}
    SkippedRepository:
      type: object
      required: [repository, reason, message]
      properties:
        repository: {type: string}
        reason: {type: string, enum: [paused, run-open, pull-request-open, forge-unavailable]}
        message: {type: string}
    StartedRuns:
      type: object
      required: [skipped, runs]
      properties:
        skipped: {type: array, items: {$ref: "#/components/schemas/SkippedRepository"}}
        runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
    LogPiece:
      type: object
      required: [next, skipped]
      properties:
        next: {type: integer}
        skipped: {type: boolean}
        text: {type: string}
        textBase64: {type: string}
    Step:
      type: object
      required: [kind, text, call]
      properties:
        kind: {type: string, enum: [said, told, ran, result, error, printed], description: "The agent has `said` its own words, and was `told` those of a person."}
        text: {type: string}
        call: {type: [string, "null"], description: A tool call and its result or error share this. It is unique only among calls that are under way.}
    Transcript:
      type: object
      required: [attempt, steps, next, more, skipped, errors]
      properties:
        attempt: {type: integer, description: This is 0 until the run has started.}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        next: {type: integer, description: Give this as offset to get the steps that follow.}
        more: {type: boolean, description: More steps can be read at once.}
        skipped: {type: boolean, description: "The log was full, and part of it was left out."}
        errors: {type: string, description: This is the end of standard error.}
    ChangedFile:
      type: object
      required: [path, status, movedFrom, withheld, cursor]
      properties:
        path: {type: string}
        status: {type: string, enum: [added, modified, deleted]}
        movedFrom: {type: [string, "null"]}
        withheld: {type: boolean}
        cursor: {type: string, description: "Cursors sort as their files do, and stay the same while other files come and go."}
    ChangedFiles:
      type: object
      required: [final, files]
      properties:
        final: {type: boolean, description: This is false while the run is at work.}
        files: {type: array, items: {$ref: "#/components/schemas/ChangedFile"}, description: Withheld files come last.}
    FilePatch:
      allOf: [{$ref: "#/components/schemas/ChangedFile"}]
      type: object
      properties:
        patch: {type: string, description: "This is in git's format. A line that starts with a number sign, before any hunk, says why something is not shown."}
        patchBase64: {type: string}
    Diff:
      type: object
      required: [final, total, files, next, otherCommits]
      properties:
        final: {type: boolean}
        total: {type: integer}
        files: {type: array, items: {$ref: "#/components/schemas/FilePatch"}}
        next: {type: [string, "null"], description: Give this as after to get the files that follow.}
        otherCommits: {type: string, description: "The last page has the commits that the job made on other branches, as comments."}
    RulePause:
      type: object
      required: [repository, cause, since]
      properties:
        repository: {type: string}
        cause: {type: string}
        since: {type: string, format: date-time}
    InboxItem:
      type: object
      required: [kind, since, message, actions, run, exec, trigger, repository]
      properties:
        kind: {type: string, enum: [question, exec, manual, blocked, kept, limit, failed, paused-rule]}
        since: {type: string, format: date-time}
        message: {type: string}
        actions: {type: array, items: {$ref: "#/components/schemas/RunAction"}, description: The caller may take these on the run. The most fitting comes first.}
        run: {oneOf: [{$ref: "#/components/schemas/Run"}, {type: "null"}]}
        exec: {oneOf: [{$ref: "#/components/schemas/Exec"}, {type: "null"}]}
        trigger: {type: [string, "null"], description: "A paused rule has this, and a repository."}
        repository: {type: [string, "null"]}
    Inbox:
      type: object
      required: [items, more]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/InboxItem"}}
        more: {type: boolean, description: There are older failures or kept changes than those listed.}
    LastRun:
      type: object
      required: [id, state, reason, createdAt]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/RunState"}
        reason: {type: [string, "null"]}
        createdAt: {type: string, format: date-time}
    Trigger:
      type: object
      required: [id, type, kind, when, driver, runs, flow, command, next, repositories, paused, work, lastRun]
      properties:
        id: {type: string}
        type: {type: string, description: A rule of the type cron can be fired by hand.}
        kind: {type: string}
        when: {type: string}
        driver: {type: string}
        runs: {type: string}
        flow: {type: [string, "null"]}
        command: {type: [string, "null"]}
        next: {type: [string, "null"], format: date-time}
        repositories: {type: array, items: {type: string}}
        paused: {type: array, items: {$ref: "#/components/schemas/RulePause"}}
        work: {type: string}
        lastRun: {oneOf: [{$ref: "#/components/schemas/LastRun"}, {type: "null"}]}
    TriggerResults:
      type: object
      required: [trigger, open, merged, closed, mergedShare, costUsd, costPerMergedUsd]
      properties:
        trigger: {type: string}
        open: {type: integer}
        merged: {type: integer}
        closed: {type: integer}
        mergedShare: {type: [number, "null"], description: "This is the share of the pull requests that people have merged or closed, from 0 to 1."}
        costUsd: {type: number}
        costPerMergedUsd: {type: [number, "null"]}
    Resumed:
      type: object
      required: [resumed]
      properties:
        resumed: {type: array, items: {$ref: "#/components/schemas/RulePause"}}
    CostGroup:
      description: A group has the one member that it is grouped by.
      allOf: [{$ref: "#/components/schemas/Usage"}]
      type: object
      required: [runs]
      properties:
        day: {type: string}
        trigger: {type: [string, "null"]}
        flow: {type: [string, "null"]}
        model: {type: [string, "null"]}
        repository: {type: [string, "null"]}
        runs: {type: integer}
    Amount:
      type: object
      required: [usd, starts]
      properties:
        usd: {type: number}
        starts: {type: integer}
    Limit:
      type: object
      required: [usd, starts]
      properties:
        usd: {type: [number, "null"]}
        starts: {type: [integer, "null"]}
    Budget:
      type: object
      required: [window, since, spent, limit]
      properties:
        window: {type: string, enum: [daily, weekly, monthly]}
        since: {type: string, format: date-time}
        spent: {$ref: "#/components/schemas/Amount"}
        limit: {$ref: "#/components/schemas/Limit"}
    RuleTrial:
      type: object
      required: [trigger, matches, why]
      properties:
        trigger: {type: string}
        matches: {type: boolean}
        why: {type: string}
    Delivery:
      type: object
      required: [id, forge, event, decision, reason, run, message, subject, repository, trigger, receivedAt, rules]
      properties:
        id: {type: string}
        forge: {type: string}
        event: {type: string}
        decision: {type: string, enum: [pending, fired, ignored, stopped]}
        reason: {type: [string, "null"]}
        run: {type: [string, "null"]}
        message: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        repository: {type: [string, "null"]}
        trigger: {type: [string, "null"]}
        receivedAt: {type: string, format: date-time}
        rules: {type: array, items: {$ref: "#/components/schemas/RuleTrial"}}
    NodeInfo:
      type: object
      required: [node, pid, config, onDemand]
      properties:
        node: {type: string}
        pid: {type: integer}
        config: {type: [string, "null"]}
        onDemand: {type: boolean}
    Defaults:
      type: object
      required: [driver, model, maxCostUsd, maxTurns, root]
      properties:
        driver: {type: string}
        model: {type: [string, "null"]}
        maxCostUsd: {type: [number, "null"]}
        maxTurns: {type: [integer, "null"]}
        root: {type: string, description: Relative paths start at this folder.}
    Today:
      allOf: [{$ref: "#/components/schemas/Amount"}]
      type: object
      required: [budget]
      properties:
        budget: {$ref: "#/components/schemas/Limit"}
    Status:
      allOf: [{$ref: "#/components/schemas/NodeInfo"}]
      type: object
      required: [paused, runs, today]
      properties:
        paused: {type: boolean}
        runs: {$ref: "#/components/schemas/RunCounts"}
        today: {$ref: "#/components/schemas/Today"}
    RunCounts:
      type: object
      required: [queued, held, running, manual_required, completed, failed, refused, timed_out, cancelled, unknown_exit,
        skipped]
      properties:
        queued: {type: integer}
        held: {type: integer}
        running: {type: integer}
        manual_required: {type: integer}
        completed: {type: integer}
        failed: {type: integer}
        refused: {type: integer}
        timed_out: {type: integer}
        cancelled: {type: integer}
        unknown_exit: {type: integer}
        skipped: {type: integer}
    Node:
      type: object
      required: [name, state, running, slots, labels, address, lease, rulesDiffer]
      properties:
        name: {type: string}
        state: {type: string, enum: [running, paused, draining, drained, lost]}
        running: {type: integer}
        slots: {type: integer}
        labels: {type: array, items: {type: string}}
        address: {type: [string, "null"]}
        lease: {type: [string, "null"]}
        rulesDiffer: {type: boolean}
    Draining:
      type: object
      required: [name, draining]
      properties:
        name: {type: string}
        draining: {type: boolean}
    Actor:
      type: object
      required: [name, kind, parent, state, mailbox, handled, restarts, uptimeSeconds, detail]
      properties:
        name: {type: string}
        kind: {type: string}
        parent: {type: [string, "null"]}
        state: {type: string, enum: [running, restarting, unresponsive]}
        mailbox: {type: integer}
        handled: {type: integer}
        restarts: {type: integer}
        uptimeSeconds: {type: integer}
        detail: {type: string}
    Killed:
      type: object
      required: [killed]
      properties:
        killed: {type: string}
    TraceEntry:
      type: object
      required: [at, type, id, run]
      properties:
        at: {type: string, format: date-time}
        type: {type: string}
        id: {type: [integer, "null"]}
        run: {type: [string, "null"]}
    Trace:
      type: object
      required: [next, began, dropped, entries]
      properties:
        next: {type: integer}
        began: {type: boolean}
        dropped: {type: integer}
        entries: {type: array, items: {$ref: "#/components/schemas/TraceEntry"}}
    Reloaded:
      type: object
      required: [reloaded, notices]
      properties:
        reloaded: {type: boolean}
        notices: {type: array, items: {type: string}}
    Pruned:
      type: object
      required: [deleted]
      properties:
        deleted: {type: array, items: {type: string}}
    ExecLimits:
      type: object
      required: [version, maxArguments, maxArgumentBytes, maxStreamBytes]
      properties:
        version: {type: integer}
        maxArguments: {type: integer}
        maxArgumentBytes: {type: integer}
        maxStreamBytes: {type: integer}
    Capabilities:
      type: object
      required: [capabilities, exec]
      properties:
        capabilities: {type: array, items: {type: string}}
        exec: {$ref: "#/components/schemas/ExecLimits"}
    Exec:
      type: object
      required: [id, status, decision, argv, timeout, run, attempt, askedBy, decidedBy, exitCode, message, keeperPid,
        createdAt, deadline, endedAt]
      properties:
        id: {type: string}
        status: {type: string, enum: [waiting, running, completed, timed_out, cancelled, denied, unknown_exit]}
        decision: {type: [string, "null"], enum: [allow, allow-once, deny, expired, null]}
        argv: {type: array, items: {type: string}}
        timeout: {type: string}
        run: {type: [string, "null"]}
        attempt: {type: [integer, "null"]}
        askedBy: {type: string}
        decidedBy: {type: [string, "null"]}
        exitCode: {type: [integer, "null"]}
        message: {type: string}
        keeperPid: {type: [integer, "null"]}
        createdAt: {type: string, format: date-time}
        deadline: {type: string, format: date-time}
        endedAt: {type: [string, "null"], format: date-time}
        replayed: {type: boolean}
        alreadyResolved: {type: boolean}
    ExecResult:
      description: While the exec has not ended, the event is null and there is only the id.
      type: object
      required: [event, id]
      properties:
        event: {type: [string, "null"]}
        id: {type: string}
        state: {type: string}
        exitCode: {type: [integer, "null"]}
        signal: {type: [integer, "null"]}
        truncated: {type: boolean}
        message: {type: string}
        stdout: {type: string}
        stdoutBase64: {type: string}
        stderr: {type: string}
        stderrBase64: {type: string}
    Token:
      type: object
      required: [name, role, createdAt, expiresAt, lastUsedAt]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        createdAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time}
        lastUsedAt: {type: [string, "null"], format: date-time}
        token: {type: string, description: Only the answer that creates the token has this.}
    SignInLink:
      type: object
      required: [url, expiresAt]
      properties:
        url: {type: string}
        expiresAt: {type: string, format: date-time}
    User:
      type: object
      required: [name, role, repositories]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        repositories: {type: [array, "null"], items: {type: string}, description: "A person who is no admin has only these. Null stands for all runs, and the node."}
    Session:
      type: object
      required: [user, login]
      properties:
        user: {oneOf: [{$ref: "#/components/schemas/User"}, {type: "null"}]}
        login: {type: [string, "null"], description: "People sign in through the forge of this name, at /auth/login?next=PATH."}
    Change:
      description: This is the data of one server-sent event.
      type: object
      required: [runs, output, deliveries, rules, node, everything]
      properties:
        runs: {type: array, items: {type: string}, description: The records of these runs have changed. A root is named with its members.}
        output: {type: array, items: {type: string}, description: These runs have printed more.}
        deliveries: {type: boolean}
        rules: {type: boolean, description: "A rule has paused or resumed, or a pull request's fate has changed."}
        node: {type: boolean, description: "Something about the node, the cluster or an exec has changed."}
        everything: {type: boolean, description: Too much has changed to be listed.}
