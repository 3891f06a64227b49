"""From a user's file to an answer: the step that a command, its report and its chapter share."""
