_target_: experiments.studies.arena.tasks.ArenaTask
