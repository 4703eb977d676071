# Every five seconds, a stand-in agent lists what is left to do in notes/.
# For a real agent, replace `driver` and `executable` with `driver: pi` and a `model`.
triggers:
  - on: {type: cron, id: todos, pattern: "*/5 * * * * *"}
    run:
      kind: local
      folder: .
      flow: list-todos
      task: Look in notes/.
      driver: generic-shell
      executable: ./agent.sh

# A declared change reaches the folder only once its reviews have passed.
loop:
  continueOnError: false
  repairs: 1
