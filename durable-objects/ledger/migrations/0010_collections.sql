CREATE TABLE `collections` (
	`intent_seq` integer PRIMARY KEY NOT NULL,
	`mandate_id` text NOT NULL,
	`date` text NOT NULL,
	`nonce` text,
	`line` integer,
	`answers` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `collections_by_mandate` ON `collections` (`mandate_id`,`date`);--> statement-breakpoint
CREATE INDEX `collections_by_date` ON `collections` (`date`);--> statement-breakpoint
CREATE TABLE `mandate_accounts` (
	`intent_id` text NOT NULL,
	`account_digest` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `mandate_accounts_by_digest` ON `mandate_accounts` (`account_digest`);--> statement-breakpoint
ALTER TABLE `parties` ADD `sealed_name` text;