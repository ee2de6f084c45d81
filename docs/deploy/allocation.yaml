# Finds a place for one player: in a match that is on and has room, or else on a fresh host.
# A host may fill up or end before the player arrives. If they are refused, allocate again.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - gameServerState: Allocated
      matchLabels:
        agones.dev/fleet: world-host
      counters:
        players:
          minCount: 1 # An empty match may be about to end.
          minAvailable: 1
    - gameServerState: Ready
      matchLabels:
        agones.dev/fleet: world-host
