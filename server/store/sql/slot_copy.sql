-- Loads a case set's slots.
COPY slots (case_set_id, case_id, slot, position, higher_is_better, config, unit, label)
FROM STDIN (FORMAT binary);
