CREATE TABLE `file_layout` (
	`id` integer PRIMARY KEY NOT NULL,
	`layout` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `payment_files` (
	`id` text PRIMARY KEY NOT NULL,
	`intent_id` text NOT NULL,
	`day` text NOT NULL,
	`codes` text NOT NULL,
	`downloads` integer NOT NULL,
	`is_checked` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `payment_files_by_intent` ON `payment_files` (`intent_id`);--> statement-breakpoint
CREATE INDEX `payment_files_by_day` ON `payment_files` (`day`);--> statement-breakpoint
CREATE TABLE `repeats` (
	`id` text PRIMARY KEY NOT NULL,
	`intent_id` text NOT NULL,
	`payout_ids` text NOT NULL,
	`every` text NOT NULL,
	`first_on` text NOT NULL,
	`count` integer NOT NULL,
	`problem` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `repeats_intentId_unique` ON `repeats` (`intent_id`);--> statement-breakpoint
ALTER TABLE `notices` ADD `detail` text;