// Everyday requests, each with the operations that would answer it. Model-labelled.

/** Written before the ranking was tuned to them. */
export const TUNING = {
  randgate: `
    month end export for accountant: list_movements summarise_money
    how much did we spend last month: summarise_money
    what came in this week: summarise_money list_movements list_transactions
    who still owes us money: list_invoices
    chase overdue accounts: list_invoices
    send out this month's invoices: create_invoices
    customer paid cash for invoice 12: record_payment
    write off a bad debt: record_payment
    pay the electricity bill: create_payout
    pay all the suppliers on Friday: create_payout_batch
    month end salaries: create_payout_batch
    can we afford payroll: get_balance
    what goes out next week: get_balance list_intents
    get a deposit from a client: create_payment
    kill that pay link: cancel_payment
    customer was charged twice: initiate_refund
    did Thandi pay yet: check_payment_status list_transactions list_invoices
    save a new supplier's bank account: add_payee
    show my beneficiaries: list_payees
    I think this supplier is a scammer: disable_payee
    never mind, withdraw that request: cancel_intent
    it is approved, go ahead: execute_intent
    anything I need to approve: list_intents
    would this payment be allowed: preview
    what is my daily limit: whoami
    sign a member up for monthly debits: create_debicheck_mandate
    which debit orders are active: list_mandates
    member resigned, stop the debit order: cancel_mandate
    who approved that payment: list_audit_events
    prove the records were not changed: verify_audit_log
    Sasol share price: get_quote get_share_price
    how did Capitec do over the last year: get_historical
    what are my shares worth: value_portfolio
    ticker for Shoprite: search_instruments
    latest company news for MTN: get_sens_announcements
    what is the prime rate: get_rates
    proof of payment for a supplier: get_intent list_intents
    reconcile with the bank statement: list_movements list_transactions`,
  paystack: `
    charge a card: charge_create transaction_chargeAuthorization
    give a customer their money back: refund_create
    how much money do we have: balance_fetch
    add a new client: customer_create
    show chargebacks: dispute_list
    send money to a supplier: transfer_initiate
    pay many people at once: transfer_bulk
    list recent payments: transaction_list
    check whether a transaction succeeded: transaction_verify transaction_fetch
    cancel a subscription: subscription_disable
    subscribe a customer to a plan: subscription_create
    send an invoice: paymentRequest_create paymentRequest_notify
    which banks are supported: bank_list
    whose account number is this: bank_resolveAccountNumber
    change a product's price: product_update
    blacklist a customer: customer_riskAction
    see settlements: settlements_fetch
    change a customer's phone number: customer_update
    remove a product: product_delete
    total sales: transaction_totals`,
  stripe: `
    charge a card: PostCharges PostPaymentIntents
    refund a payment: PostRefunds PostChargesChargeRefunds PostChargesChargeRefund
    list customers: GetCustomers
    add a new customer: PostCustomers
    find a customer by email: GetCustomersSearch GetCustomers
    what is my balance: GetBalance
    cancel a subscription: DeleteSubscriptionsSubscriptionExposedId DeleteCustomersCustomerSubscriptionsSubscriptionExposedId
    create an invoice: PostInvoices
    email an invoice to the customer: PostInvoicesInvoiceSend
    show unpaid invoices: GetInvoices GetInvoicesSearch
    void an invoice: PostInvoicesInvoiceVoid
    pay out to my bank account: PostPayouts
    show chargebacks: GetDisputes
    make a discount coupon: PostCoupons
    rename a product: PostProductsId
    get one charge: GetChargesCharge
    capture an authorised payment: PostPaymentIntentsIntentCapture PostChargesChargeCapture
    list a customer's saved cards: GetCustomersCustomerCards GetCustomersCustomerPaymentMethods
    delete a customer: DeleteCustomersCustomer
    start a subscription: PostSubscriptions PostCustomersCustomerSubscriptions
    recent payouts: GetPayouts
    download a quote as PDF: GetQuotesQuotePdf`,
  xero: `
    list bank transactions: getBankTransactions
    show unpaid invoices: getInvoices
    raise a sales invoice: createInvoices updateOrCreateInvoices
    email an invoice: emailInvoice
    invoice as PDF: getInvoiceAsPdf
    find a contact: getContacts getContact
    list suppliers: getContacts
    profit and loss: getReportProfitAndLoss
    balance sheet: getReportBalanceSheet
    who owes us money: getReportAgedReceivablesByContact getInvoices
    record a payment against an invoice: createPayment createPayments
    chart of accounts: getAccounts
    move money between bank accounts: createBankTransfer
    issue a credit note: createCreditNotes updateOrCreateCreditNotes
    change an invoice's due date: updateInvoice
    attach a file to an invoice: createInvoiceAttachmentByFileName
    new purchase order: createPurchaseOrders updateOrCreatePurchaseOrders
    what tax rates are there: getTaxRates
    remove an inventory item: deleteItem
    post a manual journal: createManualJournals updateOrCreateManualJournals`,
  adyen: `
    create an account holder: post-accountHolders
    close an account holder: patch-accountHolders-id
    show a balance account: get-balanceAccounts-id
    issue a card: post-paymentInstruments
    list sweeps: get-balanceAccounts-balanceAccountId-sweeps
    remove a transaction rule: delete-transactionRules-transactionRuleId
    check a bank account is valid: post-validateBankAccountIdentification
    list all account holders: get-balancePlatforms-id-accountHolders
    download a tax form: get-accountHolders-id-taxForms
    what grants are on offer: get-grantOffers`,
};

/** Written afterwards. Their misses have since guided general rules, so they are not held out. */
export const LATER = {
  randgate: `
    what did we pay Makro this year: summarise_money list_movements
    list of transactions for my bookkeeper: list_movements list_transactions
    which invoices are late: list_invoices
    invoice all the parents for next term: create_invoices
    mark invoice 204 as paid: record_payment
    transfer R5000 to the landlord: create_payout
    pay this week's bills: create_payout_batch create_payout
    is there enough in the account: get_balance
    send a customer a link to pay: create_payment
    reverse a card payment: initiate_refund
    has the money landed: check_payment_status get_intent
    load a new employee's banking details: add_payee
    take a supplier off the list: disable_payee
    why was my request refused: list_audit_events get_intent whoami
    collect gym fees automatically: create_debicheck_mandate
    what dividends did Vodacom pay: get_historical
    how strong is the rand: get_rates
    when does the market close: get_market_status`,
  paystack: `
    look up a customer: customer_fetch customer_list
    refund an order: refund_create
    show failed transactions: transaction_list
    withdraw to a bank account: transfer_initiate
    set up a monthly plan: plan_create
    remind a customer about a payment request: paymentRequest_notify
    upload proof for a chargeback: dispute_evidence
    who have we saved as beneficiaries: transferrecipient_list
    give a customer their own account number: dedicatedAccount_create
    is the card machine online: terminal_fetchTerminalStatus`,
  stripe: `
    take a payment: PostPaymentIntents PostCharges
    see all refunds: GetRefunds
    update a customer's address: PostCustomersCustomer
    finalise a draft invoice: PostInvoicesInvoiceFinalize
    preview the next invoice: GetInvoicesUpcoming
    upgrade a subscription: PostSubscriptionsSubscriptionExposedId PostCustomersCustomerSubscriptionsSubscriptionExposedId
    add a price to a product: PostPrices
    stop a payout: PostPayoutsPayoutCancel
    submit evidence for a dispute: PostDisputesDispute PostChargesChargeDispute
    remove a saved payment method: PostPaymentMethodsPaymentMethodDetach
    send funds to a connected account: PostTransfers
    which subscriptions are active: GetSubscriptions GetSubscriptionsSearch`,
  xero: `
    add a new supplier: createContacts updateOrCreateContacts
    enter a bill: createInvoices updateOrCreateInvoices
    void an invoice: updateInvoice
    what do we owe suppliers: getReportAgedPayablesByContact getInvoices
    trial balance at year end: getReportTrialBalance
    see payments received: getPayments
    draft a quote: createQuotes updateOrCreateQuotes
    spend money transaction: createBankTransactions updateOrCreateBankTransactions
    company details: getOrganisations
    apply a credit note to an invoice: createCreditNoteAllocation`,
  square: `
    take a card payment: CreatePayment Charge
    refund a payment: RefundPayment CreateRefund
    find a customer by phone number: SearchCustomers
    list our shops: ListLocations
    book an appointment: CreateBooking
    how many are in stock: RetrieveInventoryCount BatchRetrieveInventoryCounts
    cancel an invoice: CancelInvoice
    search orders from yesterday: SearchOrders
    add loyalty points: AccumulateLoyaltyPoints AdjustLoyaltyPoints
    sell a gift card: CreateGiftCard CreateGiftCardActivity`,
};

/** How many of the requests have a right operation among the first three that `search` gives, and which do not. */
export async function score(requests: string, search: (input: { query: string; limit: number }) => Promise<any>) {
  const lines = requests.trim().split(/\n\s*/);
  const misses: string[] = [];
  for (const line of lines) {
    const [query = "", right = ""] = line.split(": ");
    const found: string[] = (await search({ query, limit: 3 })).items.map((item: any) => item.operation);
    if (!right.split(" ").some((name) => found.includes(name))) misses.push(`${query}: ${found.join(" ")}`);
  }
  return { hits: lines.length - misses.length, total: lines.length, misses };
}
