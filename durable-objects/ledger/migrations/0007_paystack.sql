-- Each row takes its rail from the record that it is about.
ALTER TABLE `reports` RENAME TO `released_reports`;--> statement-breakpoint
CREATE TABLE `reports` (
	`id` text NOT NULL,
	`rail` text NOT NULL,
	`payment_id` text NOT NULL,
	`at_ms` integer NOT NULL,
	`report` text NOT NULL,
	PRIMARY KEY(`id`, `rail`)
) WITHOUT ROWID;--> statement-breakpoint
INSERT INTO `reports`
SELECT DISTINCT `old`.`id`, `records`.`rail`, `payment_id`, `at_ms`, `report` FROM `released_reports` `old`
JOIN `records` ON `records`.`id` = `payment_id` OR `records`.`parent_id` = `payment_id`;--> statement-breakpoint
DROP TABLE `released_reports`;--> statement-breakpoint
CREATE INDEX `reports_by_payment` ON `reports` (`payment_id`);--> statement-breakpoint
ALTER TABLE `aliases` RENAME TO `released_aliases`;--> statement-breakpoint
CREATE TABLE `aliases` (
	`alias` text NOT NULL,
	`rail` text NOT NULL,
	`record_id` text NOT NULL,
	PRIMARY KEY(`alias`, `rail`)
) WITHOUT ROWID;--> statement-breakpoint
INSERT INTO `aliases`
SELECT DISTINCT `alias`, `records`.`rail`, `record_id` FROM `released_aliases`
JOIN `records` ON `records`.`id` = `record_id` OR `records`.`parent_id` = `record_id`;--> statement-breakpoint
DROP TABLE `released_aliases`;
