CREATE TABLE `settled_numbers` (
	`digest` text NOT NULL,
	`intent_id` text NOT NULL,
	PRIMARY KEY(`digest`, `intent_id`)
);
